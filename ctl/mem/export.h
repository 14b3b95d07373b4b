/* SPDX-License-Identifier: GPL-2.0 */
/* dma-bufs that are no GPU driver's. What they keep open is closed when the process ends. */
#ifndef MEM_EXPORT_H
#define MEM_EXPORT_H

#include "model/result.h"

/* Each gives a descriptor, or -errno and the fault. */
int export_udmabuf(int64_t bytes, struct fault *fault);
/* The start of one BAR of a function that is bound to vfio-pci. Opening it resets it. */
int export_vfio(const struct pci_dev *dev, int bar, int64_t bytes, struct fault *fault);

#endif
