// SPDX-License-Identifier: GPL-2.0
#include "render/document.h"

struct block *document_add(struct document *doc, enum block_kind kind, const char *text)
{
	struct block *block = pool_new(struct block);

	*block = (struct block){ .kind = kind, .text = text };
	list_add(&doc->blocks, block);
	return block;
}

void document_lines(struct document *doc, enum block_kind kind, const strings *lines)
{
	struct block *block;

	if (!lines->len)
		return;
	block = document_add(doc, kind, NULL);
	list_each(line, lines)
		list_add(&block->lines, redact(doc->report->redactor, line));
}

struct block *document_table(struct document *doc, const char *headings)
{
	struct block *table = document_add(doc, BLOCK_TABLE, NULL);

	table->lines = text_split(headings, "|");
	return table;
}

void document_cells(struct document *doc, const char *const *cells)
{
	struct block *table = doc->blocks.at[doc->blocks.len - 1];
	strings *row = pool_new(strings);

	for (size_t i = 0; i < table->lines.len; i++)
		list_add(row, cells[i] ? redact(doc->report->redactor, cells[i]) : "-");
	list_add(&table->rows, row);
}
