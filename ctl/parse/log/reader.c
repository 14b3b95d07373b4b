// SPDX-License-Identifier: GPL-2.0
#include "parse/log/reader.h"

#include <jansson.h>

#include "parse/log/index.h"
#include "parse/log/tables.h"

#define ESCAPE '\033'
/* An unfinished line is kept for the next piece up to this length. Docker splits lines at 16 KiB.
 */
#define KEPT_MAX ((size_t)32 << 10)
/* Of a long line, this much before the known text is read. */
#define BEFORE_MAX 1024

struct log_reader {
	struct log_record record;
	struct log_tables *tables;
};

struct log_stream {
	struct log_reader *reader;
	const char *name;
	size_t line_number;
	enum log_weight worst;
	bool started, utf16, error_follows;
	size_t len;
	char text[KEPT_MAX + LOG_PIECE_MAX];
};

struct log_reader *log_reader_new(void)
{
	struct log_reader *reader = pool_new(struct log_reader);

	reader->tables = log_tables_new();
	if (!reader->tables)
		return NULL;
	record_start(&reader->record, pool_new(struct job_log));
	reader->record.log->logging = log_variables();
	return reader;
}

struct job_log *log_reader_finish(struct log_reader *reader)
{
	record_finish(&reader->record);
	return reader->record.too_many_hosts ? NULL : reader->record.log;
}

struct log_stream *log_stream_open(struct log_reader *reader, const char *name)
{
	struct log_stream *stream = must(calloc(1, sizeof(*stream)));

	stream->reader = reader;
	stream->name = name;
	stream->line_number = 1;
	reader->record.other_lines_at_setup = SIZE_MAX;
	return stream;
}

char *log_stream_room(struct log_stream *stream)
{
	return stream->text + stream->len;
}

/* Returns the new end. A file that was cut short while it was written has runs of NUL bytes. */
static char *remove_nuls(char *text, char *end, bool utf16)
{
	char *to = memchr(text, '\0', end - text);

	if (!to)
		return end;
	for (const char *at = to; at < end; at++)
		if (*at || !utf16)
			*to++ = (char)(*at ? *at : ' ');
	return to;
}

/* Removes colours and cursor movements, and returns the new end. */
static char *remove_escapes(char *text, char *end)
{
	char *to = memchr(text, ESCAPE, end - text);

	for (char *at = to, *next; at; at = next) {
		if (++at < end && *at == '[') {
			while (++at < end && *at >= ' ' && *at < '@')
				;
			at += at < end && *at >= '@';
		}
		next = memchr(at, ESCAPE, end - at);
		to = (char *)memmove(to, at, (next ? next : end) - at) + ((next ? next : end) - at);
	}
	return to ? to : end;
}

/* A log that was copied from a web page may have no-break spaces. Returns the new end. */
static char *replace_hard_spaces(char *text, char *end)
{
	char *to = memchr(text, '\xc2', end - text);

	if (!to)
		return end;
	for (const char *at = to; at < end; at++) {
		bool hard = at + 1 < end && !memcmp(at, "\xc2\xa0", 2);

		*to++ = (char)(hard ? ' ' : *at);
		at += hard;
	}
	return to;
}

static size_t count_lines(const char *text, const char *end)
{
	size_t count = 0;

	for (; (text = memchr(text, '\n', end - text)); text++)
		count++;
	return count;
}

static void take_text(struct log_stream *stream, const char *text, size_t len)
{
	struct log_record *record = &stream->reader->record;
	char line[LOG_LINE_MAX];

	*(char *)mempcpy(line, text, MIN(len, sizeof(line) - 1)) = '\0';
	*remove_escapes(line, strchr(line, '\0')) = '\0';
	record->file = stream->name;
	record->line_number = stream->line_number;
	record->worst_in_file = stream->worst;
	stream->error_follows = log_take_line(stream->reader->tables, record, line,
					      stream->error_follows);
	stream->worst = record->worst_in_file;
}

/* Docker, journalctl and log collectors wrap each line in a JSON object. */
static bool take_json(struct log_stream *stream, const char *text, size_t len)
{
	static const char *const keys[] = { "log", "message", "MESSAGE", "msg" };
	json_t *object = len > 1 && !memcmp(text, "{\"", 2) ? json_loadb(text, len, 0, NULL) : NULL;
	const char *inner = NULL;

	for (size_t i = 0; !inner && i < ARRAY_SIZE(keys); i++)
		inner = json_string_value(json_object_get(object, keys[i]));
	stream->error_follows &= !inner || inner[strspn(inner, "\r\n")];
	for (const char *at = inner; at && *at; at += strspn(at, "\r\n")) {
		take_text(stream, at, strcspn(at, "\r\n"));
		at += strcspn(at, "\r\n");
	}
	json_decref(object);
	return inner;
}

/* Takes the line in which @hit lies, and returns where to go on. A progress bar ends its lines in
 * CR. */
static const char *take_line_at(struct log_stream *stream, const char *text, const char *hit,
				const char *end)
{
	const char *start = memrchr(text, '\n', hit - text),
		   *stop = memchr(hit, '\n', MIN((size_t)(end - hit), KEPT_MAX));
	const char *other;

	start = start ? start + 1 : text;
	stop = stop ? stop : hit + MIN((size_t)(end - hit), KEPT_MAX);
	if (take_json(stream, start, stop - start))
		return stop;
	start = MAX(start, hit - MIN(hit - text, BEFORE_MAX));
	stop = start + MIN(stop - start, LOG_LINE_MAX - 1);
	other = memrchr(start, '\r', hit - start);
	start = other ? other + 1 : start;
	other = memchr(hit, '\r', stop - hit);
	take_text(stream, start, (other ? other : stop) - start);
	return other ? other : stop;
}

/* @text is at the end of a line, unless it is at the start of a piece. */
static const char *next_line(const char *text, const char *end, bool starts_piece)
{
	const char *newline = starts_piece ? NULL : memchr(text, '\n', end - text);

	return starts_piece ? text : newline ? newline + 1 : NULL;
}

static void scan(struct log_stream *stream, char *start, char *raw_end)
{
	const struct log_index *index = log_tables_index(stream->reader->tables);
	const char *text = start, *end = replace_hard_spaces(start, remove_escapes(start, raw_end));

	while (text < end) {
		const char *hit = stream->error_follows ? next_line(text, end, text == start) :
							  log_index_find(index, text, end);
		size_t lines;

		if (!hit)
			hit = end;
		if (hit < end && stream->error_follows && (*hit == '\n' || *hit == '\r')) {
			stream->error_follows = false;
			continue;
		}
		lines = count_lines(text, hit);
		stream->line_number += lines;
		stream->reader->record.other_lines += lines ? lines - 1 : 0;
		text = hit < end ? take_line_at(stream, text, hit, end) : end;
	}
}

void log_stream_take(struct log_stream *stream, size_t len)
{
	char *piece = log_stream_room(stream), *end, *cut;

	if (!stream->started && len >= 2)
		stream->utf16 = !memcmp(piece, "\xff\xfe", 2) || !memcmp(piece, "\xfe\xff", 2);
	stream->started = stream->reader->record.log->has_text = true;
	end = remove_nuls(piece, piece + len, stream->utf16);
	cut = memrchr(piece, '\n', end - piece);
	cut = cut ? cut + 1 : stream->text;
	/* Cut a very long line where it does least harm: at a CR, or else where nothing known is.
	 */
	if ((size_t)(end - cut) > KEPT_MAX) {
		char *tail = end - KEPT_MAX, *carriage_return = memrchr(tail, '\r', KEPT_MAX);
		const char *hit = log_index_find(log_tables_index(stream->reader->tables),
						 end - 2 * (size_t)LOG_LINE_MAX, end);

		cut = carriage_return ? carriage_return :
					end - (hit ? end - hit + BEFORE_MAX : LOG_LINE_MAX);
	}
	scan(stream, stream->text, cut);
	stream->len = end - cut;
	memmove(stream->text, cut, stream->len);
}

void log_stream_close(struct log_stream *stream)
{
	scan(stream, stream->text, stream->text + stream->len);
	free(stream);
}
