/* SPDX-License-Identifier: GPL-2.0 */
/* Counts traits over many nodes. Nodes that are alike share one record. */
#ifndef FLEET_COMPARE_GROUPS_H
#define FLEET_COMPARE_GROUPS_H

#include "model/fleet_comparison.h"

struct profile;

struct grouping {
	void *keys, *variants, *known; /* search trees */
	LIST(struct key) all_keys;
	LIST(struct profile) profiles;
	struct variant *first; /* of the last node, as a guess at the next one's */
};

/* @properties is from node_properties(), and is changed. Nothing is counted until grouping_count().
 */
struct profile *grouping_profile(struct grouping *grouping, char *properties);
void grouping_count(struct profile *profile, const char *host);
/* Fills in the groups and the differences. */
void grouping_conclude(struct grouping *grouping, struct fleet_comparison *comparison);

#endif
