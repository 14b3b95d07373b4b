/* SPDX-License-Identifier: GPL-2.0 */
/* The expectations file: lines of "key = value". */
#ifndef PARSE_EXPECT_H
#define PARSE_EXPECT_H

#include "model/expect.h"

/* Gives a message for each of the first lines that are wrong. The others are added to @list. */
strings expectations_parse(const char *data, size_t len, const char *file, expectations *list);

#endif
