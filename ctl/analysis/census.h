/* SPDX-License-Identifier: GPL-2.0 */
/* Counts traits over many nodes. Nodes that are alike share one record. */
#ifndef ANALYSIS_CENSUS_H
#define ANALYSIS_CENSUS_H

#include "model/fleet_comparison.h"

struct profile;

struct census {
	void *keys, *variants, *known; /* search trees */
	LIST(struct key) all_keys;
	LIST(struct profile) profiles;
	struct variant *first; /* of the last node, as a guess at the next one's */
};

/* @traits is from traits_of(), and is changed. Nothing is counted until census_count(). */
struct profile *census_profile(struct census *census, char *traits);
void census_count(struct profile *profile, const char *host);
/* Fills in the groups and the differences. */
void census_conclude(struct census *census, struct fleet_comparison *comparison);

#endif
