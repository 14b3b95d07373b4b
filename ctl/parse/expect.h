/* SPDX-License-Identifier: GPL-2.0 */
/* The expectations file: lines of "key = value". */
#ifndef PARSE_EXPECT_H
#define PARSE_EXPECT_H

#include "model/expect.h"

/* Adds the valid lines to @list, and returns an error for each of the first invalid ones. */
strings expectations_parse(const char *data, size_t len, const char *file, expectations *list);

#endif
