// SPDX-License-Identifier: GPL-2.0
#include "render/terminal.h"

#include <libsmartcols.h>
#include <unistd.h>

const char *paint(enum colour colour, const char *text)
{
	static const int codes[] = { [COLOUR_GOOD] = 32, [COLOUR_DOUBT] = 33, [COLOUR_BAD] = 31 };
	const char *no_colour = getenv("NO_COLOR");

	if (!colour || (no_colour && *no_colour) || !isatty(STDOUT_FILENO) ||
	    text_is(getenv("TERM"), "dumb"))
		return text_safe(text);
	return fmt("\033[1;%dm%s\033[0m", codes[colour], text_safe(text));
}

void print_folded(FILE *out, const char *label, int indent, const char *text)
{
	print_continued(out, fprintf(out, "%-*s", indent, label), indent, text);
}

void print_continued(FILE *out, int column, int indent, const char *text)
{
	strings words = text_split(text_safe(text), " ");
	const char *gap = "";

	list_each(word, &words) {
		if (*gap && column + 1 + strlen(word) > PAGE_COLUMNS) {
			column = fprintf(out, "\n%*s", indent, "") - 1;
			gap = "";
		}
		column += fprintf(out, "%s%s", gap, word);
		gap = " ";
	}
	fputc('\n', out);
}

static struct table *create(const char *headings, int first_flags)
{
	struct libscols_table *table = scols_new_table();
	strings names = text_split(headings, "|");

	if (!table)
		abort();
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "  ");
	scols_table_enable_ascii(table, 1);
	list_each(name, &names) {
		bool right = *name == '>';

		if (!scols_table_new_column(table, name + right, 0,
					    first_flags | (right ? SCOLS_FL_RIGHT : 0)))
			abort();
		first_flags = 0;
	}
	return (struct table *)table;
}

struct table *table_new(const char *headings)
{
	return create(headings, 0);
}

struct table *table_new_tree(const char *headings)
{
	return create(headings, SCOLS_FL_TREE);
}

/* libsmartcols escapes what a terminal would act on. */
void *table_add(struct table *table, void *parent, const char *const *cells)
{
	struct libscols_line *line = scols_table_new_line((struct libscols_table *)table, parent);

	if (!line)
		abort();
	for (size_t i = 0; i < scols_line_get_ncells(line); i++)
		scols_line_set_data(line, i, cells[i] ? cells[i] : "-");
	return line;
}

void table_print(struct table *table)
{
	struct libscols_table *scols = (struct libscols_table *)table;

	if (!scols_table_is_empty(scols)) {
		scols_print_table(scols);
		putchar('\n');
	}
	scols_unref_table(scols);
}
