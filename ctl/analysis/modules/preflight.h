/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANALYSIS_MODULES_PREFLIGHT_H
#define ANALYSIS_MODULES_PREFLIGHT_H

#include "model/preflight.h"
#include "model/route.h"

struct preflight *preflight_predict(const struct node *node, const routes *gpus,
				    const struct installed_kernel *kernel);

#endif
