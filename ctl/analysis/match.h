/* SPDX-License-Identifier: GPL-2.0 */
/* Matches the devices of two snapshots of one node. */
#ifndef ANALYSIS_MATCH_H
#define ANALYSIS_MATCH_H

#include "model/node.h"

struct match {
	const void *before, *after;
};

/* Pairs of GPUs, RDMA devices, ports, and PCI functions with the bridges above them. */
typedef LIST(struct match) matches;

/* @redacted says that GUIDs and UUIDs were replaced in one of the two. */
matches match_nodes(const struct node *before, const struct node *after, bool redacted);
/* NULL if the device has no counterpart. */
const void *match_after(const matches *list, const void *before);
const void *match_before(const matches *list, const void *after);

#endif
