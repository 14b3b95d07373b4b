/* SPDX-License-Identifier: GPL-2.0 */
/* Which hosts take part in a fleet test, and which of them this is. */
#ifndef FLEET_TEST_LAUNCH_H
#define FLEET_TEST_LAUNCH_H

#include "util/text.h"

/* The hosts that srun or mpirun started this on, as a host list; NULL if neither did. */
const char *launch_hosts(void);
/* Whether the launcher started another task on this node before this one. */
bool launch_is_extra_task(void);
/*
 * Returns this host's index, or -1. It is found by @name or, if that is NULL, by its names and
 * addresses.
 */
long launch_find_self(const strings *hosts, const char *name);

#endif
