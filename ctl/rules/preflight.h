/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RULES_PREFLIGHT_H
#define RULES_PREFLIGHT_H

#include "model/finding.h"
#include "model/preflight.h"

/* The commands of all findings together, in the order in which they must be run. */
strings preflight_repair_commands(const struct node *node, const struct preflight *preflight,
				  const struct diagnosis *diagnosis);

#endif
