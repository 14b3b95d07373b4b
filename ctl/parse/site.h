/* SPDX-License-Identifier: GPL-2.0 */
/* The site's list of findings to silence. */
#ifndef PARSE_SITE_H
#define PARSE_SITE_H

#include "model/finding.h"

/* A line is an id and optional subjects; "#" starts a comment. Returns an error, or NULL. */
const char *silences_parse(const char *data, size_t len, const char *file, silences *list);

#endif
