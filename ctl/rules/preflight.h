/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RULES_PREFLIGHT_H
#define RULES_PREFLIGHT_H

#include "model/preflight.h"
#include "rules/rules.h"

/* Also fills in the commands that repair it. */
struct diagnosis *diagnose_preflight(const struct evidence *evidence, struct preflight *preflight);

#endif
