/* SPDX-License-Identifier: GPL-2.0 */
/* PCI names, as lspci shows them. Each look-up reads the whole of pci.ids, so use it sparingly. */
#ifndef COLLECT_PCI_NAMES_H
#define COLLECT_PCI_NAMES_H

#include "model/report.h"
#include "sys/fs.h"

struct pci_name collect_pci_name(const struct fs *fs, const struct pci_dev *dev);
/* Names the GPUs and all network controllers, except virtual functions whose parent is visible. */
pci_names collect_pci_names(const struct fs *fs, const struct node *node);

#endif
