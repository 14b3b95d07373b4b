// SPDX-License-Identifier: GPL-2.0
#include "parse/log/origin.h"

#include <ctype.h>

#define DIGITS "0123456789"
#define LABEL_MAX 64
/* A time that comes later in the line is part of the message. */
#define TIME_WITHIN 120
#define EPOCH_DIGITS 10
#define SECONDS_PER_DAY 86400

/* In @shape, "0" stands for any digit. */
static bool has_shape(const char *text, const char *shape)
{
	for (; *shape; shape++, text++)
		if (*shape == '0' ? !isdigit((unsigned char)*text) : *text != *shape)
			return false;
	return true;
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '-' || c == '_' || c == '.';
}

static struct log_capture name_before(const char *line, const char *end)
{
	const char *start = end;

	while (start > line && is_name_character(start[-1]))
		start--;
	return (struct log_capture){ start < end ? start : NULL, end - start };
}

/* Returns what follows ":123", or NULL. */
static const char *skip_id(const char *at)
{
	if (!at || *at++ != ':' || !isdigit((unsigned char)*at))
		return NULL;
	while (isdigit((unsigned char)*at))
		at++;
	return at;
}

/* "12:00:01 [3]" has the same form as NCCL's ids. */
static bool is_clock(const char *line, const char *colon)
{
	return colon - line >= 2 && has_shape(colon - 2, "00:00:00 ") &&
	       (colon - line == 2 || strchr(" T[", colon[-3]));
}

const char *line_find_ids(const char *line)
{
	for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
		const char *rest = skip_id(skip_id(colon));

		if (rest && text_starts(rest, " [") &&
		    rest[2 + strspn(rest + 2, DIGITS "-")] == ']' && !is_clock(line, colon))
			return colon;
	}
	return NULL;
}

/* UCX and Open MPI write "[host:pid:thread] file.c:12", with or without the thread. */
static struct log_capture bracketed_host(const char *line)
{
	for (const char *colon = line; (colon = strchr(colon, ':')); colon++) {
		struct log_capture name = name_before(line, colon);
		const char *rest = skip_id(colon), *word;

		if (!rest || !name.text || (name.text > line && name.text[-1] != '[') ||
		    !strchr(rest, ']') || rest + strcspn(rest, "[]") != strchr(rest, ']'))
			continue;
		word = strchr(rest, ']') + 1;
		word += strspn(word, " ");
		if (text_starts(word, "Caught signal") || text_starts(word, "***") ||
		    *word == '|' ||
		    (memchr(word, '.', strcspn(word, ": ")) && skip_id(word + strcspn(word, ": "))))
			return name;
	}
	return (struct log_capture){ 0 };
}

struct log_capture line_host(const char *line)
{
	const char *end = line_find_ids(line), *srun = end ? NULL : strstr(line, "srun: error: ");

	if (srun)
		end = text_has(srun, "Node failure on ") ? strchr(srun, '\0') :
							   strstr(srun, ": task");
	if (!end)
		end = strstr(line, ": got completion with error");
	if (!end)
		end = strstr(line, " kernel: ");
	return end ? name_before(line, end) : bracketed_host(line);
}

struct log_capture line_label(const char *line)
{
	const char *start = line + strspn(line, " ");
	size_t len = strcspn(start, *start == '[' ? "]" : *start == '(' ? ")" : ": ");
	const char *digits = start + (*start == '[');

	/* A date or a time is no label. */
	if (len > LABEL_MAX || !start[len] || start[len] == ' ' ||
	    strspn(digits, DIGITS) >= EPOCH_DIGITS ||
	    (strspn(digits, DIGITS) == 4 && digits[4] == '-'))
		len = 0;
	return (struct log_capture){ start, len };
}

bool label_is_host(struct log_capture label)
{
	return label.len && islower((unsigned char)*label.text) &&
	       text_starts(label.text + label.len, ": ") &&
	       strspn(label.text, "abcdefghijklmnopqrstuvwxyz-." DIGITS) == label.len &&
	       strcspn(label.text, DIGITS) < label.len && !text_starts(label.text, "mlx") &&
	       !text_starts(label.text, "rank");
}

static int two_digits(const char *text)
{
	return (text[0] - '0') * 10 + text[1] - '0';
}

/* @clock is at "12:00:01". Months count as 31 days, which keeps the order. */
static struct log_time calendar_time(const char *month, const char *clock)
{
	int days = two_digits(month) * 31 + two_digits(clock - 3);
	struct log_time time = { clock[-1] == 'T' ? TIME_ISO : TIME_LOCAL, .whole = true };
	double unit = 0.1;

	time.seconds = (double)days * SECONDS_PER_DAY + two_digits(clock) * 3600 +
		       two_digits(clock + 3) * 60 + two_digits(clock + 6);
	if (clock[8] != '.' && clock[8] != ',')
		return time;
	for (const char *at = clock + 9; isdigit((unsigned char)*at); at++, unit /= 10) {
		time.seconds += (*at - '0') * unit;
		time.whole = false;
	}
	return time;
}

struct log_time line_time(const char *line)
{
	for (const char *at = line; *at && at < line + TIME_WITHIN; at++) {
		if (!isdigit((unsigned char)at[1]))
			continue;
		if (has_shape(at, "[0000000000."))
			return (struct log_time){ TIME_EPOCH, strtod(at + 1, NULL) };
		if (has_shape(at, ":0000000000:"))
			return (struct log_time){ TIME_EPOCH, strtod(at + 1, NULL), true };
		if (has_shape(at, "00-00 00:00:00") || has_shape(at, "00-00T00:00:00"))
			return calendar_time(at, at + 6);
		if (has_shape(at, "0000 00:00:00"))
			return calendar_time(at, at + 5);
	}
	return (struct log_time){ TIME_NONE };
}
