/* SPDX-License-Identifier: GPL-2.0 */
/* How every command's options name a device. */
#ifndef CMD_DEVICES_H
#define CMD_DEVICES_H

#include "rules/rules.h"

/* As port_is_named() has it, or by topo's index. Exits if there is none. */
rdma_ports find_ports(const struct node *node, const char *name);
/* By label, index or PCI address. Exits if there is none. */
const struct route *find_route(const struct evidence *evidence, const char *name);

#endif
