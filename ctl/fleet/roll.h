/* SPDX-License-Identifier: GPL-2.0 */
/* Who sent what: gives every reply a node's name, and notes those that sent nothing of use. */
#ifndef FLEET_ROLL_H
#define FLEET_ROLL_H

#include "analysis/census.h"
#include "fleet/replies.h"

struct roll {
	struct census census;
	LIST(struct roll_entry) entries;
	fleet_findings findings;
	const char *file; /* that is being read */
};

/* For replies_read(), with the roll as @data. */
void roll_take(const struct reply *reply, void *data);
/* @expected are hosts that should have answered. */
void roll_conclude(struct roll *roll, const strings *expected, struct fleet_comparison *comparison);

#endif
