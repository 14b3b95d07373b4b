/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANALYSIS_PREFLIGHT_H
#define ANALYSIS_PREFLIGHT_H

#include "model/preflight.h"
#include "model/route.h"

struct preflight *preflight_foresee(const struct node *node, const routes *gpus,
				    const struct installed_kernel *kernel);

#endif
