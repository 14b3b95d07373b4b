/* SPDX-License-Identifier: GPL-2.0 */
/* What should be the same on nodes that are meant to be alike. */
#ifndef ANALYSIS_TRAITS_H
#define ANALYSIS_TRAITS_H

#include "model/route.h"

enum trait_flag {
	TRAIT_CONFLICT = 1, /* two values break traffic between the nodes */
	TRAIT_DEVICE = 2, /* a node without it has the subject missing */
	TRAIT_SETTING = 4, /* a node without it has the subject unset */
};

#define TRAIT_UNKNOWN "unknown"

/*
 * A line for each trait: its flags as a digit, then subject, attribute and value, each after a tab.
 * A trait without one of the last two flags is compared only among the nodes that have it.
 */
const char *traits_of(const struct node *node, const routes *gpus, bool redacted);

#endif
