/* SPDX-License-Identifier: GPL-2.0 */
/* The failures and warnings in a fleet, each listed once with all the nodes that have it. */
#ifndef FLEET_ALARMS_H
#define FLEET_ALARMS_H

#include "model/fleet_comparison.h"
#include "model/snapshot.h"

/* What report would say of that snapshot, in one block outside the pool. */
struct alarms *alarms_of(const struct snapshot *snapshot, const routes *gpus);
/* Returns their entries in @all, to which it adds the new ones. Frees @alarms. */
fleet_findings alarms_enter(struct alarms *alarms, fleet_findings *all);
/* Worst first, and then the commonest. */
void alarms_sort(fleet_findings *all);

#endif
