/* SPDX-License-Identifier: GPL-2.0 */
/* One event that gdr.ko reported. */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "util/text.h"

struct event {
	int64_t time_ns; /* CLOCK_MONOTONIC */
	const char *kind; /* "port-down", or "lost" */
	int64_t lost;
	const char *device, *module; /* one of the two is set, unless events were lost */
	int port; /* 0 for a whole device */
	const char *old_name;
	strings gids_added, gids_removed;
};

#endif
