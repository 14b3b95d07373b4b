// SPDX-License-Identifier: GPL-2.0
#include "model/log/signature.h"

#include <string.h>

/* Each literal piece of the pattern matches at the first place where it can. */
static bool matches_pattern(const char *pattern, const char *line, const char *end,
			    struct log_capture *capture)
{
	struct log_capture found = { line, end - line };
	bool capturing = false;

	for (const char *at = line;;) {
		size_t len = strcspn(pattern, "*{");
		const char *piece = len ? memmem(at, end - at, pattern, len) : *pattern ? at : end;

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
	*capture = found;
	return true;
}

bool log_matches(const struct log_signature *signature, const char *line,
		 struct log_capture *capture)
{
	const char *end = line + strlen(line);

	for (size_t i = 0; i < SIGNATURE_PATTERNS_MAX && signature->patterns[i]; i++)
		if (matches_pattern(signature->patterns[i], line, end, capture))
			return true;
	return false;
}
