/* SPDX-License-Identifier: GPL-2.0 */
/* What would come of loading a module, told from its file and the kernel's rules. */
#ifndef ANALYSIS_MODULES_LOADING_H
#define ANALYSIS_MODULES_LOADING_H

#include "model/node.h"

/* @kernel is the running one, node->installed, or another. */
struct load_forecast load_predict(const struct node *node, const struct installed_kernel *kernel,
				  const char *module);
/* For nvidia-peermem on the running kernel. */
struct load_forecast peermem_predict(const struct node *node);

#endif
