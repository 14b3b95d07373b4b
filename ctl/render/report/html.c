// SPDX-License-Identifier: GPL-2.0
/* A document as a self-contained HTML page, with no scripts or external resources. */
#include "render/report/document.h"
#include "render/report/svg.h"
#include "render/xml.h"

/* clang-format off */
static const char head[] =
	"<!DOCTYPE html>\n"
	"<html lang=\"en\">\n"
	"<head>\n"
	"<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" "
	"content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<style>\n"
	"body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff;\n"
	"  max-width: 1180px; margin: 2em auto; padding: 0 1em; }\n"
	"h2 { margin-top: 1.8em; border-bottom: 1px solid #d0d7de; }\n"
	"h3 { font-size: 1em; margin: 1.4em 0 .4em; }\n"
	"p, li { overflow-wrap: anywhere; }\n"
	"div { overflow-x: auto; margin: 1em 0; }\n"
	"table { border-collapse: collapse; font-size: 14px; }\n"
	"th, td { border: 1px solid #d0d7de; padding: 3px 10px; text-align: left; }\n"
	"th, pre { background: #f6f8fa; }\n"
	"pre { padding: .7em 1em; overflow-x: auto; font-size: 13px; }\n"
	".matrix th, .matrix td { text-align: center; }\n"
	".dense th, .dense td { font-size: 9px; padding: 3px 2px; }\n"
	".near { background: #dafbe1; }\n"
	".callout { font-weight: 600; padding: .6em 1em; background: #f6f8fa;\n"
	"  border-left: 5px solid; }\n"
	".good { color: #116329; } .doubt { color: #8a5a00; } .bad { color: #b3202c; }\n"
	"svg { max-width: 100%; min-width: 700px; height: auto; }\n"
	"</style>\n";
/* clang-format on */

/* With more columns than this, a matrix needs small type to fit the page. */
#define FULL_SIZE_COLUMNS_MAX 18

static void write_element(FILE *out, const char *tag, const char *class, const char *text)
{
	fprintf(out, "<%s%s>%s</%s>", tag, class ? fmt(" class=\"%s\"", class) : "", xml_text(text),
		tag);
}

static void write_table(FILE *out, const struct block *table)
{
	bool matrix = table->kind == BLOCK_MATRIX;

	if (matrix)
		fprintf(out, "<div><table class=\"matrix%s\">\n<tr>",
			table->lines.len > FULL_SIZE_COLUMNS_MAX ? " dense" : "");
	else
		fputs("<div><table>\n<tr>", out);
	list_each(heading, &table->lines)
		write_element(out, "th", NULL, heading);
	list_each(row, &table->rows) {
		fputs("</tr>\n<tr>", out);
		for (size_t i = 0; i < row->len; i++) {
			bool near = text_is(row->at[i], "PIX") || text_is(row->at[i], "PXB");

			write_element(out, matrix && !i ? "th" : "td", near ? "near" : NULL,
				      row->at[i]);
		}
	}
	fputs("</tr>\n</table></div>", out);
}

static void write_block(FILE *out, const struct node_report *report, const struct block *block)
{
	static const char *const classes[] = { "plain", "good", "doubt", "bad" };

	switch (block->kind) {
	case BLOCK_SECTION:
		write_element(out, "h2", NULL, block->text);
		break;
	case BLOCK_SUBSECTION:
		write_element(out, "h3", classes[block->colour], block->text);
		break;
	case BLOCK_PARAGRAPH:
		write_element(out, "p", NULL, block->text);
		break;
	case BLOCK_CALLOUT:
		write_element(out, "p", fmt("callout %s", classes[block->colour]), block->text);
		break;
	case BLOCK_LIST:
		fputs("<ul>", out);
		list_each(line, &block->lines)
			write_element(out, "li", NULL, line);
		fputs("</ul>", out);
		break;
	case BLOCK_CODE:
		fputs("<pre>", out);
		list_each(line, &block->lines)
			fprintf(out, "%s\n", xml_text(line));
		fputs("</pre>", out);
		break;
	case BLOCK_TABLE:
	case BLOCK_MATRIX:
		write_table(out, block);
		break;
	case BLOCK_PICTURE:
		fputs("<div>\n", out);
		write_svg(out, report->node, report->diagnosis);
		fputs("</div>", out);
		break;
	}
	fputc('\n', out);
}

void write_html_start(FILE *out, const char *title)
{
	fputs(head, out);
	write_element(out, "title", NULL, title);
	fputs("\n</head>\n<body>\n", out);
	write_element(out, "h1", NULL, title);
	fputc('\n', out);
}

void write_html(FILE *out, const struct document *doc)
{
	write_html_start(out, doc->title);
	list_each(block, &doc->blocks)
		write_block(out, doc->report, block);
	fputs("</body>\n</html>\n", out);
}
