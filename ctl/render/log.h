/* SPDX-License-Identifier: GPL-2.0 */
/* What a job's log shows, as text and as JSON. */
#ifndef RENDER_LOG_H
#define RENDER_LOG_H

#include <jansson.h>

#include "model/log/job.h"

/* @nodes are the names of the nodes whose facts were used. */
void print_log(const struct job_log *log, const strings *nodes, bool verbose);
/* Adds "log". */
void json_add_log(json_t *report, const struct job_log *log, const strings *nodes);

#endif
