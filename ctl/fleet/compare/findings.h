/* SPDX-License-Identifier: GPL-2.0 */
/* The failures and warnings in a fleet, each listed once with all the nodes that have it. */
#ifndef FLEET_COMPARE_FINDINGS_H
#define FLEET_COMPARE_FINDINGS_H

#include "model/fleet_comparison.h"
#include "model/snapshot/snapshot.h"

/* The findings that `gdrctl report` would give for @snapshot, in one block outside the pool. */
struct packed_findings *findings_pack(const struct snapshot *snapshot, const routes *gpus);
/* Merges @packed into @all and frees it. Returns the entries of @all that match its findings. */
fleet_findings fleet_findings_add(struct packed_findings *packed, fleet_findings *all);
/* Worst first, and then the commonest. */
void fleet_findings_sort(fleet_findings *all);

#endif
