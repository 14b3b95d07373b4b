/* SPDX-License-Identifier: GPL-2.0 */
/* What the fleet commands share. */
#ifndef CMD_CLUSTER_H
#define CMD_CLUSTER_H

#include "cmd/common.h"

/* A host list, or @FILE. Exits on one that is unusable. */
strings hosts_from_option(const char *list);

#endif
