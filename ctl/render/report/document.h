/* SPDX-License-Identifier: GPL-2.0 */
/* A format-independent document. Its text is raw: each writer escapes it. */
#ifndef RENDER_REPORT_DOCUMENT_H
#define RENDER_REPORT_DOCUMENT_H

#include <stdio.h>

#include "model/report.h"
#include "render/terminal.h"

enum block_kind {
	BLOCK_SECTION,
	BLOCK_SUBSECTION,
	BLOCK_PARAGRAPH,
	BLOCK_CALLOUT,
	BLOCK_LIST,
	BLOCK_CODE,
	BLOCK_TABLE,
	BLOCK_MATRIX, /* a table of short cells, which may be very wide */
	BLOCK_PICTURE, /* the PCIe tree; only where the format can hold it */
};

struct block {
	enum block_kind kind;
	enum colour colour;
	const char *text;
	strings lines; /* of a list or of code; a table's headings */
	LIST(strings) rows;
};

struct document {
	const char *title;
	const struct node_report *report;
	LIST(struct block) blocks;
};

struct block *document_add(struct document *doc, enum block_kind kind, const char *text);
/* Adds a block of lines, unless @lines is empty. */
void document_lines(struct document *doc, enum block_kind kind, const strings *lines);
/* Headings separated by "|". */
struct block *document_table(struct document *doc, const char *headings);
/* Adds a cell for each heading to the last block; NULL shows as "-". */
void document_cells(struct document *doc, const char *const *cells);
#define document_row(doc, ...) document_cells(doc, (const char *const[]){ __VA_ARGS__ })
/* Writes each address as "[address-1]" and so on. */
void document_number_addresses(struct document *doc, struct redactor *numbering);

void write_markdown(FILE *out, const struct document *doc);
void write_html(FILE *out, const struct document *doc);

/* Writes an HTML page up to its heading, for pages not built from a struct document. */
void write_html_start(FILE *out, const char *title);

#endif
