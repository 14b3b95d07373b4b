/* SPDX-License-Identifier: GPL-2.0 */
/* What would come of loading a module, told from its file and the kernel's rules. */
#ifndef ANALYSIS_LOADING_H
#define ANALYSIS_LOADING_H

#include "model/node.h"

/* @kernel is the running one, node->installed, or another. */
struct load_forecast load_foresee(const struct node *node, const struct installed_kernel *kernel,
				  const char *module);
/* For nvidia-peermem on the running kernel. */
struct load_forecast peermem_foresee(const struct node *node);
/* The DKMS package that builds it, or NULL. */
const struct dkms_package *dkms_package_of(const struct node *node, const char *module);
/* One of those that OFED replaces. */
bool module_is_rdma_stack(const char *name);
/* Whether that file came with MLNX_OFED, DOCA or another vendor's stack. */
bool module_is_out_of_tree(const struct module_file *file);

#endif
