/* SPDX-License-Identifier: GPL-2.0 */
/* Terminal output. Text is escaped here, so it cannot move the cursor or change colours. */
#ifndef RENDER_TERMINAL_H
#define RENDER_TERMINAL_H

#include <stdio.h>

#include "util/text.h"

#define PAGE_COLUMNS 100

enum colour { COLOUR_NONE, COLOUR_GOOD, COLOUR_WARN, COLOUR_BAD };

/* @text made safe, in colour if standard output is a terminal and NO_COLOR is not set. */
const char *colourize(enum colour colour, const char *text);
/* Prints @label padded to @indent columns, then @text wrapped to the page width. */
void print_wrapped(FILE *out, const char *label, int indent, const char *text);

/* The same, on a line that already has @column characters. */
void print_continued(FILE *out, int column, int indent, const char *text);

struct table;

/* Two or more headings, separated by "|". One that starts with ">" is aligned to the right. */
struct table *table_new(const char *headings);
/* A tree drawn in the first column. */
struct table *table_new_tree(const char *headings);
/* One string for each column; NULL prints as "-". Returns the row, to be a later one's parent. */
void *table_add(struct table *table, void *parent, const char *const *cells);
#define table_row(table, ...) table_add(table, NULL, (const char *const[]){ __VA_ARGS__ })
/*
 * Prints the table and a blank line, unless it is empty, and frees it. Columns that do not fit the
 * page follow in another block, which repeats the first column.
 */
void table_print(struct table *table);

#endif
