/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Creates dma-bufs without a GPU driver. The helper descriptors stay open until the process ends.
 */
#ifndef MEM_EXPORT_H
#define MEM_EXPORT_H

#include "model/result.h"

/* Each gives a descriptor, or -errno and the fault. */
int export_udmabuf(int64_t bytes, struct fault *fault);
/* Exports the start of one BAR of a function bound to vfio-pci. Opening the function resets it. */
int export_vfio(const struct pci_dev *dev, int bar, int64_t bytes, struct fault *fault);

#endif
