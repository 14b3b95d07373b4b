/* SPDX-License-Identifier: GPL-2.0 */
/* Weighs what may have caused an error, by the log and by the nodes' facts. */
#ifndef RULES_JOB_CAUSES_H
#define RULES_JOB_CAUSES_H

#include "analysis/job/scene.h"

/* Gives @f its causes, the most likely first. @first is the least that the first of them gets. */
void finding_weigh_causes(struct finding *f, const struct scene *scene, const log_causes causes,
			  enum likelihood first);

#endif
