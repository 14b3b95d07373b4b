/* SPDX-License-Identifier: GPL-2.0 */
/* Asks gdr.ko to map a dma-buf for a NIC, under the watchdog. */
#ifndef ACTIVE_DMABUF_H
#define ACTIVE_DMABUF_H

#include "mem/buffer.h"
#include "model/mapping.h"

struct dmabuf_options {
	int64_t bytes;
	int64_t bar; /* for SOURCE_VFIO */
	bool force; /* use a busy GPU too */
	const struct memory_source *source; /* for SOURCE_USER */
};

/*
 * For each of @nics, adds to @list a copy of @source with the result. If nothing can be tried, adds
 * a single skipped entry.
 */
void dmabuf_map(const struct node *node, struct mapping source, const pci_path *nics,
		const struct dmabuf_options *options, mappings *list);

#endif
