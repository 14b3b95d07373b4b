/* SPDX-License-Identifier: GPL-2.0 */
/* What -o means, for every command that has it. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* An in-memory stream, so that nothing is written until the output is complete. */
struct memory_stream {
	FILE *file;
	char *text;
	size_t len;
};

FILE *memory_stream_open(struct memory_stream *stream);
/* Returns what was written, in the pool. */
const char *memory_stream_close(struct memory_stream *stream);

/*
 * Exits if @path cannot be written, so that no work is wasted. Call it before reading any input.
 * @path may be NULL.
 */
void output_check(const char *path);
/* Whether writing to @path replaces or creates a file. @path may be NULL. */
bool output_is_file(const char *path);
/*
 * NULL and "-" mean standard output. Refuses to replace an input file. On failure, prints the
 * reason and returns false.
 */
bool output_write(const char *path, const char *text);

#endif
