// SPDX-License-Identifier: GPL-2.0
/* The reader of jobs' logs, and its tables. */
#include "parse/log/programs.h"
#include "parse/log/reader.h"
#include "rules/catalog.h"
#include "unit.h"

#define ERROR_LINE \
	"n1:1:1 [0] NCCL WARN NET/IB: Got \033[31mcompletion\033[0m with error 12, hca mlx5_3"
#define DIALECT(name) &name##_dialect,

static const struct job_log *read_in_pieces(const char *text, size_t piece_bytes)
{
	struct log_reader *reader = log_reader_new();
	struct log_stream *stream;

	assert_non_null(reader);
	stream = log_stream_open(reader, "log");
	for (size_t left = strlen(text), len; left; left -= len, text += len) {
		len = MIN(left, piece_bytes);
		memcpy(log_stream_room(stream), text, len);
		log_stream_take(stream, len);
	}
	log_stream_close(stream);
	return log_reader_finish(reader);
}

static void assert_error_found(const struct job_log *log, size_t line)
{
	assert_int_equal(log->events.len, 1);
	assert_int_equal(log->events.at[0]->count, 1);
	assert_int_equal(log->events.at[0]->line, line);
	assert_string_equal(log->events.at[0]->host->name, "n1");
	assert_string_equal(log->events.at[0]->detail.device, "mlx5_3");
}

UNIT(a_line_is_found_at_any_offset_and_in_pieces_of_any_size)
{
	for (int shift = 0; shift < 40; shift++)
		assert_error_found(read_in_pieces(fmt("%*s\n\n%s\nend", shift, "", ERROR_LINE),
						  1 + shift % 7),
				   3);
}

UNIT(an_error_is_found_anywhere_in_a_line_that_is_too_long_to_keep)
{
	for (int at = (int)LOG_PIECE_MAX - 12000; at < (int)LOG_PIECE_MAX + 200; at += 37) {
		struct pool_mark mark = pool_mark();

		assert_error_found(read_in_pieces(fmt("%*s%s%300000s", at, "", ERROR_LINE, ""),
						  LOG_PIECE_MAX),
				   1);
		pool_release(mark);
	}
}

UNIT(each_row_names_a_real_finding_and_says_what_it_means)
{
	static const struct log_dialect *const dialects[] = { LOG_DIALECTS(DIALECT) };
	rule_list rules = rules_for(ASK_LOG);
	strings ids = { 0 };

	list_each(rule, &rules)
		list_add(&ids, rule->id);
	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		for (const struct job_signature *row = dialects[i]->signatures; row->patterns[0];
		     row++) {
			bool is_shown = row->weight > LOG_HINT && row->weight != LOG_VAGUE;

			assert_true(row->finding ? strings_have(&ids, row->finding) : !is_shown);
			assert_true(row->meaning || row->weight == LOG_HARMLESS ||
				    text_is(row->finding, UNEXPLAINED));
			assert_true(!is_shown || row->fix || row->causes[0] ||
				    text_matches(row->finding,
						 UNEXPLAINED " " OTHER_ERROR " " INCONCLUSIVE));
		}
	}
}
