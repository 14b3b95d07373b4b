/* SPDX-License-Identifier: GPL-2.0 */
/* What should be the same on nodes that are meant to be alike. */
#ifndef FLEET_COMPARE_PROPERTIES_H
#define FLEET_COMPARE_PROPERTIES_H

#include "model/route.h"

enum property_flag {
	PROPERTY_CONFLICT = 1, /* two values break traffic between the nodes */
	PROPERTY_DEVICE = 2, /* a node without it has the subject missing */
	PROPERTY_SETTING = 4, /* a node without it has the subject unset */
};

#define PROPERTY_UNKNOWN "unknown"

/*
 * A line for each trait: its flags as a digit, then subject, attribute and value, each after a tab.
 * A trait without one of the last two flags is compared only among the nodes that have it.
 */
const char *node_properties(const struct node *node, const routes *gpus, bool redacted);

#endif
