// SPDX-License-Identifier: GPL-2.0
#include "render/xml.h"

#include <stdio.h>

#include "util/text.h"

const char *xml_text(const char *raw)
{
	const char *text = text_safe(raw);
	char *safe = pool_alloc(strlen("&#62;") * strlen(text) + 1), *end = safe;

	for (; *text; text++) {
		if (*text == '<')
			end = stpcpy(end, "&lt;");
		else if (*text == '>')
			end = stpcpy(end, "&gt;");
		else if (*text == '&')
			end = stpcpy(end, "&amp;");
		else if (*text == '"' || *text == '\'')
			end += sprintf(end, "&#%d;", *text);
		else
			*end++ = *text;
	}
	return safe;
}
