/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the few lines of a large text that any of many patterns may match. */
#ifndef PARSE_LOG_INDEX_H
#define PARSE_LOG_INDEX_H

#include "model/log/signature.h"

#define INDEX_ENTRIES_MAX 256
/* A pattern needs this many literal characters in a row. */
#define INDEX_PIECE_MIN 6

struct log_index;

/* The entries that a line may match, with a bit for each. */
struct log_candidates {
	uint64_t bits[INDEX_ENTRIES_MAX / 64];
};

struct log_index *log_index_new(void);
/* Returns false if a pattern has no piece that is long enough, so that it will never be found. */
bool log_index_add(struct log_index *index, const log_patterns patterns, size_t entry);
/* Where the longest piece of some pattern occurs first, give or take its length; or NULL. */
const char *log_index_find(const struct log_index *index, const char *text, const char *end);
struct log_candidates log_index_candidates(const struct log_index *index, const char *line);
/* Removes and returns the lowest entry; -1 if none is left. */
int log_candidates_next(struct log_candidates *candidates);

#endif
