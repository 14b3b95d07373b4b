/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a log's errors came first, and which only followed. */
#ifndef ANALYSIS_JOB_ORDER_H
#define ANALYSIS_JOB_ORDER_H

#include "model/log/job.h"

/* An error that no other explains, with those that followed from it. */
struct first_error {
	const struct log_event *event;
	log_events followers;
};

typedef LIST(struct first_error) first_errors;

/* The weightiest first, and then the earliest. */
first_errors log_first_errors(const struct job_log *log);
/* Whether @hint is evidence for one of @causes. */
bool log_event_supports(const struct log_event *hint, const log_causes causes);

#endif
