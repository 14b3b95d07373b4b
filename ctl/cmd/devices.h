/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the device names that users give on the command line. */
#ifndef CMD_DEVICES_H
#define CMD_DEVICES_H

#include "rules/rules.h"

/* Accepts the names that port_is_named() does, and topo's NIC0, NIC1... Exits if none match. */
rdma_ports find_ports(const struct node *node, const char *name);
/* Finds a GPU's route by the GPU's label, index or PCI address. Exits if none matches. */
const struct route *find_route(const struct evidence *evidence, const char *name);

#endif
