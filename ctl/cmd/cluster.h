/* SPDX-License-Identifier: GPL-2.0 */
/* The commands for a whole cluster. */
#ifndef CMD_CLUSTER_H
#define CMD_CLUSTER_H

#include "cmd/common.h"

extern const struct command check_command, fleet_compare_command, fleet_test_command;

/* A host list, or @FILE. Exits on one that is unusable. */
strings hosts_from_option(const char *list);

#endif
