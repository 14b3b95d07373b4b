/* SPDX-License-Identifier: GPL-2.0 */
/* Assigns each reply to a node, and records the nodes that sent no usable snapshot. */
#ifndef FLEET_COMPARE_INVENTORY_H
#define FLEET_COMPARE_INVENTORY_H

#include "fleet/compare/groups.h"
#include "fleet/compare/replies.h"

struct inventory {
	struct grouping grouping;
	LIST(struct inventory_entry) entries;
	fleet_findings findings;
	const char *file; /* the file that is being read */
};

/* A callback for replies_read(), with the inventory as @data. */
void inventory_take(const struct reply *reply, void *data);
/* @expected are hosts that should have answered. */
void inventory_conclude(struct inventory *inventory, const strings *expected,
			struct fleet_comparison *comparison);

#endif
