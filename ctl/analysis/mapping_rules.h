/* SPDX-License-Identifier: GPL-2.0 */
/* Holds a mapping that a driver handed out to the conformance suites' rules. */
#ifndef ANALYSIS_MAPPING_RULES_H
#define ANALYSIS_MAPPING_RULES_H

#include "model/conformance.h"
#include "model/mapping.h"

/*
 * @mapping should cover its own @bytes. With @may_move, it may lead to system memory. Returns the
 * rule that it breaks, with the reason in @why.
 */
enum driver_rule mapping_broken_rule(const struct node *node, struct mapping *mapping,
				     bool may_move, const char **why);

#endif
