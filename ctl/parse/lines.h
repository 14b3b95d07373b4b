/* SPDX-License-Identifier: GPL-2.0 */
/* Text files as people save them: any line ends, a byte order mark, and "#" comments. */
#ifndef PARSE_LINES_H
#define PARSE_LINES_H

#include "util/text.h"

/* Every line, blank ones too, without its comment. Gives a message, or NULL. */
const char *lines_split(const char *data, size_t len, const char *file, strings *lines);

#endif
