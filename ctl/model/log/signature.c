// SPDX-License-Identifier: GPL-2.0
#include "model/log/signature.h"

#include <string.h>

/* Where the first @len bytes of @piece first occur in @text; NULL if nowhere. */
static const char *find_piece(const char *text, const char *piece, size_t len)
{
	for (; (text = strchr(text, *piece)); text++)
		if (!strncmp(text, piece, len))
			return text;
	return NULL;
}

/* Each literal piece of the pattern matches at the first place where it can. */
static bool matches_pattern(const char *pattern, const char *line, struct log_capture *capture)
{
	struct log_capture found = { 0 };
	bool capturing = false;

	for (const char *at = line;;) {
		size_t len = strcspn(pattern, "*{");
		const char *piece = len	     ? find_piece(at, pattern, len) :
				    *pattern ? at :
					       strchr(at, '\0');

		if (!piece)
			return false;
		if (capturing)
			found = (struct log_capture){ at, piece - at };
		at = piece + len;
		pattern += len;
		if (!*pattern)
			break;
		capturing = *pattern == '{';
		pattern += capturing ? strlen("{}") : strlen("*");
	}
	*capture = found.text ? found : (struct log_capture){ line, strlen(line) };
	return true;
}

bool log_matches(const log_patterns patterns, const char *line, struct log_capture *capture)
{
	struct log_capture unwanted;

	for (size_t i = 0; i < LOG_PATTERNS_MAX && patterns[i]; i++)
		if (matches_pattern(patterns[i], line, capture ? capture : &unwanted))
			return true;
	return false;
}
