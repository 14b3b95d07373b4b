/* SPDX-License-Identifier: GPL-2.0 */
/* The processes that use RDMA, as text and as JSON. */
#ifndef RENDER_JOBS_H
#define RENDER_JOBS_H

#include <jansson.h>

#include "model/jobs.h"

void print_jobs(const struct job_listing *listing);
/* Adds "jobs" and "ownerless_resources". */
void json_add_jobs(json_t *report, const struct job_listing *listing);

#endif
