/* SPDX-License-Identifier: GPL-2.0 */
/* Where a kernel module comes from: the kernel, OFED, the NVIDIA driver, a DKMS package. */
#ifndef ANALYSIS_MODULES_ORIGIN_H
#define ANALYSIS_MODULES_ORIGIN_H

#include "model/node.h"

/* The DKMS package that builds @module, or NULL. */
const struct dkms_package *dkms_package_of(const struct node *node, const char *module);
/* Whether this is one of the modules that OFED replaces. */
bool module_is_rdma_stack(const char *name);
/* Whether that file came with MLNX_OFED, DOCA or another vendor's stack. */
bool module_is_out_of_tree(const struct module_file *file);
/* Whether this is one of the modules that NVIDIA's driver package builds. */
bool module_is_nvidia_driver(const char *name);

#endif
