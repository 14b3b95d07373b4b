// SPDX-License-Identifier: GPL-2.0
/*
 * Only every third position of the text is looked at. Each piece is entered under three
 * neighbouring groups of four bytes, so one of those positions always falls on one of its groups.
 */
#include "parse/log/index.h"

#define GROUP_BYTES 4
#define STRIDE ((ptrdiff_t)INDEX_PIECE_MIN - GROUP_BYTES + 1)
#define HASH_BITS 16

struct piece {
	const char *text;
	size_t len, group_offset;
	struct log_candidates entries; /* all that have this piece */
	struct piece *next;
};

struct log_index {
	bool used[1 << HASH_BITS]; /* apart from the pieces, to stay in the CPU's cache */
	struct piece *pieces[1 << HASH_BITS];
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

static void add_group(struct log_index *index, struct piece new, size_t entry)
{
	uint32_t hash = hash_group(new.text + new.group_offset);
	struct piece *piece = index->pieces[hash];

	while (piece && (piece->len != new.len || piece->group_offset != new.group_offset ||
			 memcmp(piece->text, new.text, new.len) != 0))
		piece = piece->next;
	if (!piece) {
		new.next = index->pieces[hash];
		piece = index->pieces[hash] = pool_new(struct piece);
		*piece = new;
		index->used[hash] = true;
	}
	piece->entries.bits[entry / 64] |= (uint64_t)1 << entry % 64;
}

/* Where the piece has the characters that are least common in ordinary text. */
static size_t rarest_offset(struct piece piece)
{
	static const char common[] = " etaoinsrlcdhump0f1g.:";
	size_t best = 0, best_rarity = 0;

	for (size_t offset = 0; offset + INDEX_PIECE_MIN <= piece.len; offset++) {
		size_t rarity = 0;

		for (size_t i = 0; i < INDEX_PIECE_MIN; i++)
			rarity += strchrnul(common, piece.text[offset + i]) - common;
		if (rarity > best_rarity) {
			best = offset;
			best_rarity = rarity;
		}
	}
	return best;
}

bool log_index_add(struct log_index *index, const log_patterns patterns, size_t entry)
{
	for (size_t i = 0; i < LOG_PATTERNS_MAX && patterns[i]; i++) {
		struct piece piece = longest_piece(patterns[i]);

		if (piece.len < INDEX_PIECE_MIN || entry >= INDEX_ENTRIES_MAX)
			return false;
		piece.group_offset = rarest_offset(piece);
		for (int shift = 0; shift < STRIDE; shift++, piece.group_offset++)
			add_group(index, piece, entry);
	}
	return true;
}

static bool is_at(const struct piece *piece, const char *group, const char *text, const char *end)
{
	return piece->group_offset <= (size_t)(group - text) &&
	       piece->len - piece->group_offset <= (size_t)(end - group) &&
	       !memcmp(group - piece->group_offset, piece->text, piece->len);
}

/* The next position, in steps from @at, whose group may be a piece's; or NULL. Most time goes here.
 */
static const char *next_group(const struct log_index *index, const char *at, const char *end)
{
	const bool *used = index->used;

	while (end - at >= 3 * STRIDE + GROUP_BYTES &&
	       !(used[hash_group(at)] | used[hash_group(at + STRIDE)] |
		 used[hash_group(at + 2 * STRIDE)] | used[hash_group(at + 3 * STRIDE)]))
		at += 4 * STRIDE;
	for (; end - at >= GROUP_BYTES; at += STRIDE)
		if (used[hash_group(at)])
			return at;
	return NULL;
}

const char *log_index_find(const struct log_index *index, const char *text, const char *end)
{
	for (const char *at = text; (at = next_group(index, at, end)); at += STRIDE)
		for (const struct piece *piece = index->pieces[hash_group(at)]; piece;
		     piece = piece->next)
			if (is_at(piece, at, text, end))
				return at;
	return NULL;
}

static void add_entries(struct log_candidates *candidates, const struct piece *piece)
{
	for (size_t i = 0; i < ARRAY_SIZE(candidates->bits); i++)
		candidates->bits[i] |= piece->entries.bits[i];
}

struct log_candidates log_index_candidates(const struct log_index *index, const char *line)
{
	struct log_candidates candidates = { { 0 } };
	const char *end = strchr(line, '\0');

	for (const char *at = line; (at = next_group(index, at, end)); at += STRIDE)
		for (const struct piece *piece = index->pieces[hash_group(at)]; piece;
		     piece = piece->next)
			if (is_at(piece, at, line, end))
				add_entries(&candidates, piece);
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
