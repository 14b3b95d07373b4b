// SPDX-License-Identifier: GPL-2.0
#include "util/escape.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <wchar.h>
#include <wctype.h>

#include "util/text.h"

#define FIRST_ACCENT 0x300
#define LAST_ACCENT 0x34e

static locale_t utf8;

static void load_locale(void)
{
	utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

locale_t utf8_locale(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_locale);
	return utf8;
}

/*
 * The length of the character at @text; 0 if it is invalid, invisible or changes the text
 * direction.
 */
static size_t visible_bytes(const char *text)
{
	locale_t before;
	bool visible;
	wchar_t wide;
	size_t len;

	if (isascii(*text))
		return !!isprint(*text);
	before = uselocale(utf8_locale());
	len = mbrtowc(&wide, text, strnlen(text, 4), &(mbstate_t){ 0 });
	visible = len > 1 && len <= 4 && iswprint(wide) &&
		  (wcwidth(wide) > 0 || iswalpha(wide) ||
		   (wide >= FIRST_ACCENT && wide <= LAST_ACCENT));
	uselocale(before);
	return visible ? len : 0;
}

static char *escape(const char *text, const char *also)
{
	char *safe = pool_alloc(4 * strlen(text) + 1), *end = safe;

	for (size_t len; *text; text += MAX(len, 1)) {
		len = strchr(also, *text) ? 0 : visible_bytes(text);
		if (len)
			end = mempcpy(end, text, len);
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
	}
	return safe;
}

const char *text_safe(const char *text)
{
	return escape(text, "");
}

static const char *quote(const char *text, bool starts_word)
{
	/* A command would take a leading "-" for an option, with or without quotes. */
	if (starts_word && *text == '-')
		text = fmt("./%s", text);
	if (text_is_name(text, "_-+=.,:/@%"))
		return text;
	if (text_is(text, escape(text, "'")))
		return fmt("'%s'", text);
	return fmt("$'%s'", escape(text, "'\\"));
}

const char *shell_vline(const char *format, va_list args)
{
	const char *line = "", *at;

	for (; (at = strchr(format, '%')); format = at + 2) {
		line = fmt("%s%.*s", line, (int)(at - format), format);
		if (at[1] == 's')
			line = fmt("%s%s", line,
				   quote(va_arg(args, const char *),
					 !*line || text_ends(line, " ")));
		else if (at[1] == 'd')
			line = fmt("%s%d", line, va_arg(args, int));
		else
			abort();
	}
	return fmt("%s%s", line, format);
}

const char *shell_line(const char *format, ...)
{
	const char *line;
	va_list args;

	va_start(args, format);
	line = shell_vline(format, args);
	va_end(args);
	return line;
}
