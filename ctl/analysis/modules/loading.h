/* SPDX-License-Identifier: GPL-2.0 */
/* Predicts whether a module loads, from its file and the kernel's policy. */
#ifndef ANALYSIS_MODULES_LOADING_H
#define ANALYSIS_MODULES_LOADING_H

#include "model/node.h"

/* @kernel is either the running kernel (node->installed) or another installed one. */
struct load_forecast load_predict(const struct node *node, const struct installed_kernel *kernel,
				  const char *module);
/* For nvidia-peermem on the running kernel. */
struct load_forecast peermem_predict(const struct node *node);

#endif
