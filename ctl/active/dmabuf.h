/* SPDX-License-Identifier: GPL-2.0 */
/* Has gdr.ko map a dma-buf for a NIC, under the watchdog. */
#ifndef ACTIVE_DMABUF_H
#define ACTIVE_DMABUF_H

#include "model/mapping.h"

struct dmabuf_options {
	int64_t bytes;
	int64_t bar; /* for SOURCE_VFIO */
	bool force; /* use a busy GPU too */
};

/* Adds to @list a copy of @source for each of @nics, with what came of it; or one that is skipped.
 */
void dmabuf_map(const struct node *node, struct mapping source, const pci_path *nics,
		const struct dmabuf_options *options, mappings *list);

#endif
