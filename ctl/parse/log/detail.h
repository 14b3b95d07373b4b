/* SPDX-License-Identifier: GPL-2.0 */
/* The device, peer, addresses and codes in an error's line, whichever program wrote it. */
#ifndef PARSE_LOG_DETAIL_H
#define PARSE_LOG_DETAIL_H

#include "model/log/job.h"

/* These give -1 if the line has none. They use no memory. */
int line_errno(const char *line);
/* The status of a work completion, as libibverbs numbers them. */
int line_status(const char *line);
/* The number after the first place where @marker is followed by one. */
int line_number_after(const char *line, const char *marker, int base);

/* Fills in what @detail still lacks. */
void line_detail(const char *line, struct log_detail *detail);

#endif
