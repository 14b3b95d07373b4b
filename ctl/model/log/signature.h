/* SPDX-License-Identifier: GPL-2.0 */
/* Patterns for the log lines that gdr recognizes. docs/architecture.md shows how to add one. */
#ifndef MODEL_LOG_SIGNATURE_H
#define MODEL_LOG_SIGNATURE_H

#include "util/text.h"

#define LOG_PATTERNS_MAX 16

/*
 * Any one of these, anywhere in a line. "*" stands for any text. "{}" does too, and captures it; a
 * pattern without one captures the whole line.
 */
typedef const char *log_patterns[LOG_PATTERNS_MAX];

/* What a pattern captured: a part of the line, without a NUL after it. */
struct log_capture {
	const char *text;
	size_t len;
};

/* @capture may be NULL. */
bool log_matches(const log_patterns patterns, const char *line, struct log_capture *capture);

#endif
