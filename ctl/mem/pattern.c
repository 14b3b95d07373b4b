// SPDX-License-Identifier: GPL-2.0
#include "mem/pattern.h"

#include <endian.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

#include "util/units.h"

/*
 * Word n of a stream is (stream << 32 | n) * STEP, little-endian. STEP is odd, so the product
 * never repeats and can be undone, and the next word is one addition away.
 */
#define STEP UINT64_C(0x9e3779b97f4a7c15)
#define STEP_INVERSE UINT64_C(0xf1de83e19937733d)
#define STALE_STREAMS 4096

typedef uint64_t lanes __attribute__((vector_size(16), aligned(1), may_alias));

#define LINE_BYTES (4 * sizeof(lanes))
#define BLOCK_BYTES (16 * LINE_BYTES)
#define PREFETCH_BYTES 2048
#define VECTORS_FIT (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

uint32_t pattern_new_stream(void)
{
	static _Atomic uint32_t last;
	uint32_t unset = 0;

	atomic_compare_exchange_strong(&last, &unset,
				       (uint32_t)(clock_ns() * STEP >> 32) ^ getpid());
	return ++last;
}

static uint64_t word_at(uint32_t stream, uint64_t position)
{
	return (((uint64_t)stream << 32) + position / 8) * STEP;
}

void pattern_fill(void *data, size_t bytes, struct pattern pattern, uint64_t position)
{
	/* The complement of a sequence that rises by STEP is one that falls by it. */
	uint64_t step = pattern.poison ? -STEP : STEP;
	uint64_t first = word_at(pattern.stream, position) ^ -(uint64_t)pattern.poison;
	lanes next = { first, first + step };
	size_t at = 0;

	for (; VECTORS_FIT && bytes - at >= LINE_BYTES; at += LINE_BYTES, next += 8 * step) {
		lanes *line = (lanes *)((char *)data + at);

		__builtin_prefetch((char *)line + PREFETCH_BYTES, 1);
		line[0] = next;
		line[1] = next + 2 * step;
		line[2] = next + 4 * step;
		line[3] = next + 6 * step;
	}
	for (; at < bytes; at += 8) {
		uint64_t word = htole64(first + at / 8 * step);

		memcpy((char *)data + at, &word, MIN(bytes - at, 8));
	}
}

static bool block_matches(const char *block, uint64_t first)
{
	lanes next = { first, first + STEP }, wrong = { 0 };

	for (size_t at = 0; at < BLOCK_BYTES; at += LINE_BYTES, next += 8 * STEP) {
		const lanes *line = (const lanes *)(block + at);

		__builtin_prefetch(block + at + PREFETCH_BYTES);
		wrong |= (line[0] ^ next) | (line[1] ^ (next + 2 * STEP)) |
			 (line[2] ^ (next + 4 * STEP)) | (line[3] ^ (next + 6 * STEP));
	}
	return !(wrong[0] | wrong[1]);
}

/*
 * Explains a word that belongs to another offset or an earlier transfer; NULL for any other. Such a
 * word is wrong as a whole, even if its first bytes happen to match.
 */
static const char *describe_misplaced(uint64_t got, uint32_t stream)
{
	uint64_t source = got * STEP_INVERSE;
	uint32_t age = stream - (uint32_t)(source >> 32);

	if (!got || age >= STALE_STREAMS)
		return NULL;
	if (age)
		return "found stale data from an earlier transfer";
	return fmt("found the data meant for offset %" PRIu64, (source & UINT32_MAX) * 8);
}

static int wrong_word(uint64_t got, uint64_t mask, uint32_t stream, uint64_t offset,
		      struct fault *fault)
{
	uint64_t want = word_at(stream, offset), wrong = (got ^ want) & mask;
	const char *what = ~mask ? NULL : describe_misplaced(got, stream);
	int ret;

	if (wrong == mask)
		what = "the data never arrived: the buffer is unchanged";
	if (!what || __builtin_popcountll(wrong) == 1) {
		offset += __builtin_ctzll(wrong) / 8;
		what = __builtin_popcountll(wrong) == 1 ?
			       fmt("bit %d is flipped", __builtin_ctzll(wrong) % 8) :
			       fmt("the 64-bit word is %016" PRIx64 ", not %016" PRIx64, got & mask,
				   want & mask);
	}
	ret = fault_set(fault, STEP_COMPARE, 0, "wrong data at offset %" PRIu64 ": %s", offset,
			what);
	fault->offset = (int64_t)offset;
	return ret;
}

int pattern_check(const void *data, size_t bytes, uint32_t stream, uint64_t position,
		  struct fault *fault)
{
	size_t at = 0;

	while (VECTORS_FIT && bytes - at >= BLOCK_BYTES &&
	       block_matches((const char *)data + at, word_at(stream, position + at)))
		at += BLOCK_BYTES;
	for (; at < bytes; at += 8) {
		size_t len = MIN(bytes - at, 8);
		uint64_t got = 0, mask = UINT64_MAX >> (64 - 8 * len);

		memcpy(&got, (const char *)data + at, len);
		got = le64toh(got);
		if ((got ^ word_at(stream, position + at)) & mask)
			return wrong_word(got, mask, stream, position + at, fault);
	}
	return 0;
}

bool pattern_find_shift(const void *data, size_t bytes, uint32_t stream, int64_t *shift)
{
	const size_t page_bytes = 4096;
	struct fault ignored;

	for (size_t at = 0; at + page_bytes <= bytes; at += page_bytes / 2) {
		const char *page = (const char *)data + at;
		uint64_t word, position;

		memcpy(&word, page, sizeof(word));
		word = le64toh(word) * STEP_INVERSE;
		position = (word & UINT32_MAX) * 8;
		if (word >> 32 != stream || position == at ||
		    pattern_check(page, page_bytes, stream, position, &ignored))
			continue;
		*shift = (int64_t)position - (int64_t)at;
		return true;
	}
	return false;
}
