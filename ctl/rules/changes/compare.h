/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two states of one node. */
#ifndef RULES_CHANGES_COMPARE_H
#define RULES_CHANGES_COMPARE_H

#include "model/change.h"
#include "model/snapshot/snapshot.h"
#include "rules/rules.h"

struct tolerances {
	int64_t bandwidth_percent, latency_percent;
};

struct comparison *compare_nodes(const struct evidence *before, const struct evidence *after,
				 const struct tolerances *tolerances);

#endif
