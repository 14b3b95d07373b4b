// SPDX-License-Identifier: GPL-2.0
#include "mem/buffer.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "unit.h"
#include "util/units.h"

static bool is_mapped(void *memory, size_t bytes)
{
	return !msync(memory, bytes, MS_ASYNC);
}

static bool asks_for_huge_pages(uint64_t address)
{
	FILE *maps = fopen("/proc/self/smaps", "r");
	bool inside = false, asks = false;
	char line[512];

	assert_non_null(maps);
	while (fgets(line, sizeof(line), maps)) {
		char *dash;
		uint64_t start = strtoull(line, &dash, 16);

		if (*dash == '-')
			inside = start <= address && address < strtoull(dash + 1, NULL, 16);
		asks |= inside && text_has(line, "VmFlags:") && text_has(line, " hg");
	}
	fclose(maps);
	return asks;
}

UNIT(a_large_buffer_for_a_drive_lies_in_whole_huge_pages_until_it_is_freed)
{
	static const size_t sizes[][2] = { { 512 * KIB, 2 * MIB },
					   { MIB, 2 * MIB },
					   { 2 * MIB, 2 * MIB },
					   { 2 * MIB + 1, 4 * MIB } };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		const struct buffer_spec spec = { MEMORY_HOST, .for_drive = true };
		struct buffer buffer;
		struct fault fault;
		char *host, *mapping;

		assert_int_equal(buffer_alloc(&buffer, &spec, sizes[i][0], &fault), 0);
		host = buffer.host;
		mapping = buffer.private;
		assert_int_equal(buffer.address, (uintptr_t)host);
		assert_int_equal(buffer.address % (2 * MIB), 0);
		assert_true(is_mapped(host, sizes[i][1]));
		if (!access("/sys/kernel/mm/transparent_hugepage", F_OK))
			assert_true(asks_for_huge_pages(buffer.address + sizes[i][1] - 1));
		buffer_free(&buffer);
		for (size_t at = 0; at < sizes[i][0] + 4 * MIB; at += 64 * KIB)
			assert_false(is_mapped(mapping + at, 1));
	}
}
