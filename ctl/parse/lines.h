/* SPDX-License-Identifier: GPL-2.0 */
/* Splits hand-edited text files: any line endings, a byte order mark, and "#" comments. */
#ifndef PARSE_LINES_H
#define PARSE_LINES_H

#include "util/text.h"

/* Fills @lines with every line, blank ones too, without its comment. Returns an error, or NULL. */
const char *lines_split(const char *data, size_t len, const char *file, strings *lines);

#endif
