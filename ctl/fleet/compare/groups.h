/* SPDX-License-Identifier: GPL-2.0 */
/* Groups nodes that have the same properties, and finds what sets the groups apart. */
#ifndef FLEET_COMPARE_GROUPS_H
#define FLEET_COMPARE_GROUPS_H

#include "fleet/compare/properties.h"
#include "model/fleet_comparison.h"

/* The property values that some nodes share, and those nodes. */
struct profile;

/* A zeroed struct is an empty grouping. */
struct grouping {
	void *key_tree, *variant_tree, *profile_tree; /* for tsearch() */
	LIST(struct property_key) keys;
	LIST(struct profile) profiles;
	struct variant *first; /* the previous node's first variant: a guess that saves a look-up */
};

/* The profile with exactly these properties. It has no host until grouping_add_host(). */
struct profile *grouping_profile(struct grouping *grouping, const struct properties *properties);
void grouping_add_host(struct profile *profile, const char *host);
/* Fills in the groups and the differences. */
void grouping_conclude(struct grouping *grouping, struct fleet_comparison *comparison);

#endif
