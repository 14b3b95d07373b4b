/* SPDX-License-Identifier: GPL-2.0 */
/* What the rules about a log's errors need from those about its hosts. */
#ifndef RULES_JOB_HOSTS_H
#define RULES_JOB_HOSTS_H

#include "rules/rule.h"

/* Whether nccl.log-fallback shows this line among its causes. */
bool fallback_explains(const struct job_log *log, const struct log_event *event);
/* "job.log:12: the line" */
const char *quote_event(const struct log_event *event);

/* "n[1-3],login", shortened if it is long. */
const char *hosts_text(const log_hosts *hosts);

#endif
