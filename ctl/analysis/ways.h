/* SPDX-License-Identifier: GPL-2.0 */
/* Whether peermem and dma-buf can register a GPU's memory with its NIC. */
#ifndef ANALYSIS_WAYS_H
#define ANALYSIS_WAYS_H

#include "model/route.h"

/* Fills @route's two ways from its other fields. */
void ways_judge(const struct node *node, struct route *route);

#endif
