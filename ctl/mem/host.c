// SPDX-License-Identifier: GPL-2.0
/*
 * Ordinary memory. Pages come from the NUMA node of the thread that first touches them; a huge page
 * may come from another when that node has none.
 */
#include <errno.h>
#include <sys/mman.h>

#include "mem/buffer.h"
#include "util/units.h"

#define HUGE_PAGE_BYTES ((size_t)2 * MIB)
#define LARGE_BYTES ((size_t)512 * KIB)

/*
 * A drive accepts a limited number of memory segments in one request, about 128 for NVMe. Scattered
 * pages would split large reads in some runs and not in others, so a large buffer for a drive is
 * aligned to huge pages.
 */
static size_t slack_bytes(const struct buffer *buffer)
{
	return buffer->spec.for_drive && buffer->bytes >= LARGE_BYTES ? 2 * HUGE_PAGE_BYTES : 0;
}

static int host_alloc(struct buffer *buffer, struct fault *fault)
{
	size_t bytes = buffer->bytes + slack_bytes(buffer);
	char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0);

	if (memory == MAP_FAILED)
		return fault_set(fault, STEP_ALLOCATE, errno, "host memory");
	madvise(memory, bytes, MADV_HUGEPAGE);
	buffer->private = memory;
	if (slack_bytes(buffer))
		memory += -(uintptr_t)memory % HUGE_PAGE_BYTES;
	buffer->host = memory;
	buffer->address = (uintptr_t)memory;
	return 0;
}

static void host_free(struct buffer *buffer)
{
	if (buffer->private)
		munmap(buffer->private, buffer->bytes + slack_bytes(buffer));
}

const struct memory_ops host_memory = { .alloc = host_alloc, .free = host_free };
