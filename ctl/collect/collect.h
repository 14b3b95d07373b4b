/* SPDX-License-Identifier: GPL-2.0 */
/* Fills the model. Collectors judge nothing. */
#ifndef COLLECT_COLLECT_H
#define COLLECT_COLLECT_H

#include "model/node.h"
#include "sys/fs.h"

struct collect_options {
	LIST(struct pci_addr) accelerators; /* functions to treat as GPUs */
};

struct node *collect_node(const struct fs *fs, const struct collect_options *options);

#endif
