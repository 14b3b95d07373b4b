// SPDX-License-Identifier: GPL-2.0
#include "parse/log/tables.h"

#include <ctype.h>
#include <stdio.h>

#include "parse/log/detail.h"
#include "parse/log/index.h"
#include "parse/log/origin.h"
#include "parse/log/programs.h"

/* PyTorch prints NCCL's last warning on the line after this. */
#define LAST_ERROR "Last error:"
/* A library logs its failed attempts at these levels, and goes on. */
#define CHATTER                                                                 \
	"NCCL INFO|NVSHMEM INFO|UCX  INFO|UCX  DEBUG|UCX  TRACE|UCX  REQ|UCX  " \
	"DATA|<info>|<debug>|<trace>|[debug]|] [info]"

#define DIALECT_ADDRESS(name) &name##_dialect,

static const struct log_dialect *const dialects[] = { LOG_DIALECTS(DIALECT_ADDRESS) };

/* A dialect's markers, or else one of its facts or signatures. */
struct table_entry {
	const struct log_dialect *dialect;
	const struct log_fact *fact;
	const struct job_signature *signature;
};

struct log_tables {
	struct log_index *index;
	struct table_entry entries[INDEX_ENTRIES_MAX];
	size_t len;
	bool broken;
};

static void add_entry(struct log_tables *tables, const log_patterns patterns,
		      struct table_entry entry)
{
	if (tables->len < INDEX_ENTRIES_MAX && log_index_add(tables->index, patterns, tables->len))
		tables->entries[tables->len++] = entry;
	else
		tables->broken = true;
}

static bool catches_all(const struct job_signature *row)
{
	return row->weight == LOG_UNKNOWN || row->weight == LOG_VAGUE ||
	       text_is(row->finding, UNEXPLAINED);
}

static void add_signatures(struct log_tables *tables, const struct log_dialect *dialect,
			   const struct job_signature *rows, bool catch_alls)
{
	for (const struct job_signature *row = rows; row && row->patterns[0]; row++)
		if (catches_all(row) == catch_alls)
			add_entry(tables, row->patterns,
				  (struct table_entry){ dialect, .signature = row });
}

struct log_tables *log_tables_new(void)
{
	struct log_tables *tables = pool_new(struct log_tables);

	tables->index = log_index_new();
	/* This line matches no row, but must be found. */
	add_entry(tables, (log_patterns){ LAST_ERROR }, (struct table_entry){ &other_dialect });
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		add_entry(tables, dialects[i]->markers, (struct table_entry){ dialects[i] });
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		for (const struct log_fact *fact = dialects[i]->facts; fact && fact->take; fact++)
			add_entry(tables, fact->patterns,
				  (struct table_entry){ dialects[i], fact });
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		add_signatures(tables, dialects[i], dialects[i]->signatures, false);
	add_signatures(tables, &kernel_dialect, kernel_job_signatures(), false);
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		add_signatures(tables, dialects[i], dialects[i]->signatures, true);
	return tables->broken ? NULL : tables;
}

const struct log_index *log_tables_index(const struct log_tables *tables)
{
	return tables->index;
}

strings log_variables(void)
{
	strings variables = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++)
		if (dialects[i]->program.logging)
			strings_add_once(&variables, dialects[i]->program.logging);
	return variables;
}

/* @texts are separated by "|". */
static bool has_any(const char *line, const char *texts)
{
	size_t line_len = strlen(line);

	for (size_t len; texts && *texts; texts += len + !!texts[len]) {
		len = strcspn(texts, "|");
		if (memmem(line, line_len, texts, len))
			return true;
	}
	return false;
}

/* What several rows ask about a line. Each is worked out when it is first needed. */
struct line_codes {
	int err, status, chatter;
};

#define NOT_READ (-2)

static bool has_code(const int wanted[4], int *code, int (*read)(const char *line),
		     const char *line)
{
	if (!wanted[0])
		return true;
	if (*code == NOT_READ)
		*code = read(line);
	for (size_t i = 0; i < 4 && wanted[i]; i++)
		if (wanted[i] == *code)
			return true;
	return false;
}

/* glog starts a line with its level and the date, as in "I0102 10:00:00.000001". */
static char glog_level(const char *line)
{
	for (const char *at = line; (at = strpbrk(at, "IWEF")); at++) {
		size_t digits = strspn(at + 1, "0123456789");

		if ((digits == 4 || digits == 8) && at[1 + digits] == ' ' &&
		    isdigit((unsigned char)at[2 + digits]))
			return *at;
	}
	return '\0';
}

static bool is_chatter(const char *line)
{
	char level = glog_level(line);

	if (text_has(line, "NCCL WARN") || text_has(line, "UCX  ERROR"))
		return false;
	return level == 'I' || (level == 'W' && text_has(line, "rdma_")) || has_any(line, CHATTER);
}

static bool row_fits(const struct job_signature *row, const char *line, struct line_codes *codes,
		     struct log_capture *message)
{
	if (row->weight >= LOG_VAGUE && codes->chatter == NOT_READ)
		codes->chatter = is_chatter(line);
	return (row->weight < LOG_VAGUE || !codes->chatter) &&
	       log_matches(row->patterns, line, message) &&
	       (!row->needs || has_any(line, row->needs)) && !has_any(line, row->unless) &&
	       has_code(row->errnos, &codes->err, line_errno, line) &&
	       has_code(row->statuses, &codes->status, line_status, line);
}

static void note_program(struct log_record *record, const struct log_dialect *dialect)
{
	if (record->program || !dialect->program.name)
		return;
	record->program = &dialect->program;
	list_each(program, &record->log->programs)
		if (program == record->program)
			return;
	list_add(&record->log->programs, record->program);
}

static void match_line(const struct log_tables *tables, struct log_record *record, const char *line)
{
	struct log_candidates candidates = log_index_candidates(tables->index, line);
	struct line_codes codes = { NOT_READ, NOT_READ, NOT_READ };
	struct log_capture capture;

	record->line = line;
	record->program = NULL;
	for (int number; (number = log_candidates_next(&candidates)) >= 0;) {
		const struct table_entry *entry = &tables->entries[number];

		if (entry->fact) {
			if (!log_matches(entry->fact->patterns, line, &capture))
				continue;
			note_program(record, entry->dialect);
			entry->fact->take(record, capture.text);
		} else if (!entry->signature) {
			if (log_matches(entry->dialect->markers, line, NULL))
				note_program(record, entry->dialect);
		} else if (row_fits(entry->signature, line, &codes, &capture)) {
			if (entry->signature->weight == LOG_HARMLESS)
				return;
			note_program(record, entry->dialect);
			record->continued = NULL;
			record_event(record, entry->signature, capture);
			return;
		}
	}
}

/* Where another rank's line starts within @line, because the first lacks its newline; or NULL. */
static char *next_record(char *line)
{
	const char *first = line_find_ids(line), *second = first ? line_find_ids(first + 1) : NULL;
	char *start = second ? line + (second - line) : NULL;

	while (start && start > first + 1 &&
	       (isalnum((unsigned char)start[-1]) || strchr("-_.", start[-1])))
		start--;
	return start;
}

/* Leaves the end of the first rank's text in place, if a known host's name can be told from it. */
static char *split_record(struct log_record *record, char *start)
{
	char *colon = strchrnul(start, ':');
	const char *name;

	record_line(record, start, true);
	name = record->host->name;
	return name && strlen(name) <= (size_t)(colon - start) &&
			       text_starts(colon - strlen(name), name) ?
		       colon - strlen(name) :
		       start;
}

/* Returns false if the line is not the one that "Last error:" announced. */
static bool take_last_error(const struct log_tables *tables, struct log_record *record,
			    const char *line)
{
	size_t len = strlen(record->error_label);
	char marked[LOG_LINE_MAX];

	if (!text_starts(line, record->error_label) || line_find_ids(line))
		return false;
	len += len ? strspn(line + len, "]: ") : 0;
	if (!line[len + strspn(line + len, " ")])
		return true;
	record_line(record, line, false);
	/* The two lines are joined as Python prints them inside a string. */
	snprintf(marked, sizeof(marked), "%.*s" LAST_ERROR "\\n%s", (int)len, line, line + len);
	match_line(tables, record, marked);
	return true;
}

static bool announces_error(struct log_record *record, const char *line)
{
	const char *rest = strstr(line, LAST_ERROR);
	struct log_capture label;

	if (!rest || rest[strlen(LAST_ERROR) + strspn(rest + strlen(LAST_ERROR), " ")])
		return false;
	label = line_label(line);
	snprintf(record->error_label, sizeof(record->error_label), "%.*s",
		 label.len ? (int)(label.text - line + label.len) : 0, line);
	return true;
}

bool log_take_line(const struct log_tables *tables, struct log_record *record, char *line,
		   bool is_error)
{
	bool glued = false, announces;

	if (is_error && take_last_error(tables, record, line))
		return false;
	announces = announces_error(record, line);
	for (char *next; line; line = next, glued = true) {
		char kept = '\0';

		next = next_record(line);
		if (next) {
			next = split_record(record, next);
			kept = *next;
			*next = '\0';
		}
		record_line(record, line, glued);
		match_line(tables, record, line);
		if (next)
			*next = kept;
	}
	return announces;
}
