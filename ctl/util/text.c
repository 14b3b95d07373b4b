// SPDX-License-Identifier: GPL-2.0
#include "util/text.h"

#include <ctype.h>
#include <stdio.h>

char *vfmt(const char *format, va_list args)
{
	char first[256];
	va_list again;
	size_t size;
	char *text;

	va_copy(again, args);
	size = (size_t)vsnprintf(first, sizeof(first), format, again) + 1;
	va_end(again);
	text = pool_alloc(size);
	if (size && size <= sizeof(first))
		return memcpy(text, first, size);
	vsnprintf(text, size, format, args);
	return text;
}

char *fmt(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = vfmt(format, args);
	va_end(args);
	return text;
}

char *text_copy(const char *text, size_t len)
{
	return memcpy(pool_alloc(len + 1), text, len);
}

char *text_trim(const char *text)
{
	size_t len;

	while (isspace((unsigned char)*text))
		text++;
	len = strlen(text);
	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	return text_copy(text, len);
}

const char *text_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool text_is(const char *text, const char *other)
{
	return text && other && !strcmp(text, other);
}

bool text_has(const char *text, const char *part)
{
	return text && strstr(text, part);
}

bool text_starts(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix));
}

bool text_ends(const char *text, const char *suffix)
{
	return text && strlen(text) >= strlen(suffix) &&
	       !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

strings text_split(const char *text, const char *separators)
{
	strings pieces = { 0 };

	while (text && *(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);

		list_add(&pieces, text_copy(text, len));
		text += len;
	}
	return pieces;
}

char *strings_join(const strings *list, const char *separator)
{
	size_t size = 1;
	char *text, *end;

	list_each(item, list)
		size += strlen(item) + strlen(separator);
	end = text = pool_alloc(size);
	for (size_t i = 0; i < list->len; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), list->at[i]);
	return text;
}

char *strings_brief(const strings *list, size_t most)
{
	strings head = { list->at, MIN(list->len, most) };
	char *text = strings_join(&head, ", ");

	return list->len > most ? fmt("%s and %zu more", text, list->len - most) : text;
}

bool strings_have(const strings *list, const char *text)
{
	list_each(item, list)
		if (text_is(text, item))
			return true;
	return false;
}

void strings_add_once(strings *list, const char *text)
{
	if (!strings_have(list, text))
		list_add(list, text);
}

static int compare_natural(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(strings *list)
{
	list_sort(list, compare_natural);
}

static char *escape(const char *text, const char *also)
{
	char *safe = pool_alloc(4 * strlen(text) + 1), *end = safe;

	for (; *text; text++) {
		if (*text >= ' ' && *text <= '~' && !strchr(also, *text))
			*end++ = *text;
		else
			end += sprintf(end, "\\x%02x", (unsigned char)*text);
	}
	return safe;
}

const char *text_safe(const char *text)
{
	return escape(text, "");
}

const char *text_shell(const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";

	if (*text && !text[strspn(text, plain)])
		return text;
	if (text_is(text, escape(text, "'")))
		return fmt("'%s'", text);
	return fmt("$'%s'", escape(text, "'\\"));
}

char *text_count(size_t n, const char *noun)
{
	return fmt("%zu %s%s", n, noun, n == 1 ? "" : "s");
}

size_t text_distance(const char *a, const char *b)
{
	size_t len = strlen(b), *row = pool_alloc((len + 1) * sizeof(*row));

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t changed = diagonal + !!strncasecmp(a, b + j - 1, 1);

			diagonal = row[j];
			row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[len];
}
