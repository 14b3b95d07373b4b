/* SPDX-License-Identifier: GPL-2.0 */
/* One result for a scheduler or a monitor. */
#ifndef MODEL_HEALTH_H
#define MODEL_HEALTH_H

#include "model/counters.h"
#include "model/finding.h"
#include "model/jobs.h"
#include "model/result.h"

enum health_state { HEALTH_OK, HEALTH_WARN, HEALTH_UNKNOWN, HEALTH_FAIL };

struct health {
	/* These are NULL if collecting did not finish. */
	const struct node *node;
	const struct diagnosis *diagnosis;
	const struct watch *counters;
	const struct job_listing *jobs;
	results results;
	strings problems; /* why the check is incomplete */
	double seconds;
	int64_t time_s; /* since 1970 */
};

/* Only the node's own failure is HEALTH_FAIL. */
enum health_state health_state(const struct health *health);
const char *health_state_name(enum health_state state);
bool finding_drains(const struct finding *finding);

#endif
