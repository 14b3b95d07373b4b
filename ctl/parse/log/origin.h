/* SPDX-License-Identifier: GPL-2.0 */
/* Which host wrote a line, and when. */
#ifndef PARSE_LOG_ORIGIN_H
#define PARSE_LOG_ORIGIN_H

#include "model/log/job.h"

/* The host's name as a library or syslog writes it. Its text is NULL if the line has none. */
struct log_capture line_host(const char *line);
/* Where "host:pid:tid [", with which NCCL starts a line, has its first colon; or NULL. */
const char *line_find_ids(const char *line);
/* What a launcher may have put in front of the line, such as "[rank3" or "12". It may be empty. */
struct log_capture line_label(const char *line);
/* Whether the label is a host's name, as pdsh and clush write it. */
bool label_is_host(struct log_capture label);
struct log_time line_time(const char *line);

#endif
