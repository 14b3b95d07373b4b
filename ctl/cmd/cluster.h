/* SPDX-License-Identifier: GPL-2.0 */
/* What the fleet commands share. */
#ifndef CMD_CLUSTER_H
#define CMD_CLUSTER_H

#include "cmd/common.h"

/* Expands a host list, or the hosts in @FILE. Exits if the list is invalid. */
strings hosts_from_option(const char *list);

#endif
