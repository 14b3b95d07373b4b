// SPDX-License-Identifier: GPL-2.0
#include "render/terminal.h"

#include <libsmartcols.h>
#include <unistd.h>

#define GAP "  "
#define TREE_STEP 2

const char *colourize(enum colour colour, const char *text)
{
	static const int codes[] = { [COLOUR_GOOD] = 32, [COLOUR_WARN] = 33, [COLOUR_BAD] = 31 };
	const char *no_colour = getenv("NO_COLOR");

	if (!colour || (no_colour && *no_colour) || !isatty(STDOUT_FILENO) ||
	    text_is(getenv("TERM"), "dumb"))
		return text_safe(text);
	return fmt("\033[1;%dm%s\033[0m", codes[colour], text_safe(text));
}

void print_wrapped(FILE *out, const char *label, int indent, const char *text)
{
	print_continued(out, fprintf(out, "%-*s", indent, label), indent, text);
}

/* How much of @word fits on one line. A list that is longer than a line breaks after "," or ";". */
static size_t wrap_length(const char *word, int indent)
{
	size_t room = MAX(PAGE_COLUMNS - indent, 1), len = strlen(word);

	for (size_t end = room; len > room && end; end--)
		if (strchr(",;", word[end - 1]))
			return end;
	return len;
}

void print_continued(FILE *out, int column, int indent, const char *text)
{
	strings words = text_split(text_safe(text), " ");
	const char *gap = "";

	list_each(word, &words) {
		for (size_t len; *word; word += len) {
			len = wrap_length(word, indent);
			if (*gap && column + 1 + len > PAGE_COLUMNS) {
				column = fprintf(out, "\n%*s", indent, "") - 1;
				gap = "";
			}
			column += fprintf(out, "%s%.*s", gap, (int)len, word);
			gap = " ";
		}
	}
	fputc('\n', out);
}

static struct table *create(const char *headings, int first_flags)
{
	struct libscols_table *table = must(scols_new_table());
	strings names = text_split(headings, "|");

	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, GAP);
	scols_table_enable_ascii(table, 1);
	scols_table_enable_noencoding(table, 1);
	list_each(name, &names) {
		bool right = *name == '>';

		must(scols_table_new_column(table, name + right, 0,
					    first_flags | (right ? SCOLS_FL_RIGHT : 0)));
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

void *table_add(struct table *table, void *parent, const char *const *cells)
{
	struct libscols_line *line =
		must(scols_table_new_line((struct libscols_table *)table, parent));

	for (size_t i = 0; i < scols_line_get_ncells(line); i++)
		scols_line_set_data(line, i, cells[i] ? text_safe(cells[i]) : "-");
	return line;
}

static size_t column_width(struct libscols_table *table, size_t index)
{
	struct libscols_column *column = scols_table_get_column(table, index);
	struct libscols_iter *iter = scols_new_iter(SCOLS_ITER_FORWARD);
	size_t most = strlen(scols_cell_get_data(scols_column_get_header(column)));
	struct libscols_line *line;

	while (!scols_table_next_line(table, iter, &line)) {
		size_t width = strlen(scols_cell_get_data(scols_line_get_cell(line, index)));

		while (!index && (line = scols_line_get_parent(line)))
			width += TREE_STEP;
		most = MAX(most, width);
	}
	scols_free_iter(iter);
	return most;
}

/* Shows the first column, and those from @first on that fit the page. Returns where they end. */
static size_t show_columns(struct libscols_table *table, size_t first)
{
	size_t width = column_width(table, 0), end = first;

	for (size_t i = 1; i < scols_table_get_ncols(table); i++) {
		struct libscols_column *column = scols_table_get_column(table, i);
		int flags = scols_column_get_flags(column) | SCOLS_FL_HIDDEN;

		if (i == end)
			width += strlen(GAP) + column_width(table, i);
		if (i == end && (i == first || width <= PAGE_COLUMNS)) {
			flags &= ~SCOLS_FL_HIDDEN;
			end++;
		}
		scols_column_set_flags(column, flags);
	}
	return end;
}

void table_print(struct table *table)
{
	struct libscols_table *scols = (struct libscols_table *)table;
	/* Makes libsmartcols count characters, not bytes. */
	locale_t before = uselocale(utf8_locale());

	for (size_t next = 1;
	     next < scols_table_get_ncols(scols) && !scols_table_is_empty(scols);) {
		next = show_columns(scols, next);
		scols_print_table(scols);
		putchar('\n');
	}
	uselocale(before);
	scols_unref_table(scols);
}
