/* SPDX-License-Identifier: GPL-2.0 */
/* How large a node may be. Work on pairs of these would otherwise take hours. */
#ifndef MODEL_LIMITS_H
#define MODEL_LIMITS_H

#include <stddef.h>

enum limit {
	LIMIT_FUNCTIONS,
	LIMIT_PORTS,
	LIMIT_GIDS,
	LIMIT_DEVICES,
	LIMIT_MOUNTS,
	LIMIT_SETTINGS,
	NR_LIMITS
};

/* NULL, or words such as "more than 16384 RDMA ports". */
const char *limit_passed(enum limit limit, size_t count);

#endif
