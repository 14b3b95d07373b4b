// SPDX-License-Identifier: GPL-2.0
/*
 * Only every third position of the text is looked at. Each piece is entered under three
 * neighbouring groups of four bytes, so one of those positions always falls on one of its groups.
 */
#include "parse/log/index.h"

#define GROUP_BYTES 4
#define STRIDE (INDEX_PIECE_MIN - GROUP_BYTES + 1)
#define HASH_BITS 15

struct piece {
	const char *text;
	size_t len, group_offset, entry;
	const struct piece *next;
};

struct log_index {
	bool used[1 << HASH_BITS]; /* small enough for the CPU's first cache */
	const struct piece *pieces[1 << HASH_BITS];
};

static uint32_t hash_group(const char *at)
{
	uint32_t group;

	memcpy(&group, at, sizeof(group));
	return group * 2654435761U >> (32 - HASH_BITS);
}

struct log_index *log_index_new(void)
{
	return pool_new(struct log_index);
}

static struct piece longest_piece(const char *pattern)
{
	struct piece longest = { pattern };

	for (size_t len; *pattern; pattern += len + strspn(pattern + len, "*{}")) {
		len = strcspn(pattern, "*{}");
		if (len > longest.len)
			longest = (struct piece){ pattern, len };
	}
	return longest;
}

bool log_index_add(struct log_index *index, const log_patterns patterns, size_t entry)
{
	for (size_t i = 0; i < LOG_PATTERNS_MAX && patterns[i]; i++) {
		struct piece longest = longest_piece(patterns[i]);

		if (longest.len < INDEX_PIECE_MIN || entry >= INDEX_ENTRIES_MAX)
			return false;
		for (size_t shift = 0; shift < STRIDE; shift++) {
			/* Many messages start alike, so take the middle. */
			size_t offset = (longest.len - INDEX_PIECE_MIN) / 2 + shift;
			uint32_t hash = hash_group(longest.text + offset);
			struct piece *piece = pool_new(struct piece);

			*piece = (struct piece){ longest.text, longest.len, offset, entry,
						 index->pieces[hash] };
			index->pieces[hash] = piece;
			index->used[hash] = true;
		}
	}
	return true;
}

static bool is_at(const struct piece *piece, const char *group, const char *text, const char *end)
{
	return piece->group_offset <= (size_t)(group - text) &&
	       piece->len - piece->group_offset <= (size_t)(end - group) &&
	       !memcmp(group - piece->group_offset, piece->text, piece->len);
}

const char *log_index_find(const struct log_index *index, const char *text, const char *end)
{
	for (const char *at = text; end - at >= GROUP_BYTES; at += STRIDE) {
		if (!index->used[hash_group(at)])
			continue;
		for (const struct piece *piece = index->pieces[hash_group(at)]; piece;
		     piece = piece->next)
			if (is_at(piece, at, text, end))
				return at;
	}
	return NULL;
}

struct log_candidates log_index_candidates(const struct log_index *index, const char *line)
{
	struct log_candidates candidates = { { 0 } };
	const char *end = strchr(line, '\0');

	for (const char *at = line; end - at >= GROUP_BYTES; at += STRIDE) {
		if (!index->used[hash_group(at)])
			continue;
		for (const struct piece *piece = index->pieces[hash_group(at)]; piece;
		     piece = piece->next)
			if (is_at(piece, at, line, end))
				candidates.bits[piece->entry / 64] |= (uint64_t)1
								      << piece->entry % 64;
	}
	return candidates;
}

int log_candidates_next(struct log_candidates *candidates)
{
	for (size_t word = 0; word < ARRAY_SIZE(candidates->bits); word++) {
		uint64_t bits = candidates->bits[word];

		if (bits) {
			candidates->bits[word] &= bits - 1;
			return (int)word * 64 + __builtin_ctzll(bits);
		}
	}
	return -1;
}
