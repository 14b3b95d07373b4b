/* SPDX-License-Identifier: GPL-2.0 */
/* How to clear each obstacle to GPUDirect Storage. */
#ifndef RULES_GDS_FIX_H
#define RULES_GDS_FIX_H

#include "rules/rule.h"

void gds_advise(const struct inquiry *q, struct finding *f, enum gds_cause cause);

#endif
