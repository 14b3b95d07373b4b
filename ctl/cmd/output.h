/* SPDX-License-Identifier: GPL-2.0 */
/* What -o means, for every command that has it. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* A stream into memory, so that nothing is written until all of it is there. */
struct draft {
	FILE *file;
	char *text;
	size_t len;
};

FILE *draft_open(struct draft *draft);
/* Returns what was written, in the pool. */
const char *draft_close(struct draft *draft);

/*
 * Call it before any input is read. Exits now, and not after the work, if @path cannot be written.
 * It may be NULL.
 */
void output_check(const char *path);
/* Whether writing to @path replaces a file, or makes one. It may be NULL. */
bool output_is_file(const char *path);
/* NULL and "-" are standard output. It will not replace an input. Says why, if it returns false. */
bool output_write(const char *path, const char *text);

#endif
