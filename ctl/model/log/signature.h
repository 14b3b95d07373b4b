/* SPDX-License-Identifier: GPL-2.0 */
/* Log lines that mean something. docs/architecture.md shows how to add one. */
#ifndef MODEL_LOG_SIGNATURE_H
#define MODEL_LOG_SIGNATURE_H

#include "util/text.h"

#define SIGNATURE_PATTERNS_MAX 4

struct log_signature {
	/*
	 * Any one of these, anywhere in a line. "*" stands for any text. "{}" does too, and
	 * captures it; a pattern without one captures the whole line.
	 */
	const char *patterns[SIGNATURE_PATTERNS_MAX];
	const char *cause; /* in plain words; NULL where code draws the conclusion */

	/* For the kernel's log. */
	const char *key; /* under which snapshots save what was captured; it never changes */
	const char *finding; /* that shows the cause; NULL if a rule asks for the lines by name */
	unsigned int normal_with; /* an enum gpu_flag that makes such lines harmless */
};

/* What a signature captured: a part of the line, without a NUL after it. */
struct log_capture {
	const char *text;
	size_t len;
};

bool log_matches(const struct log_signature *signature, const char *line,
		 struct log_capture *capture);

#endif
