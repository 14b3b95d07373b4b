/* SPDX-License-Identifier: GPL-2.0 */
/* Limits on the size of a node. Without them, loops over pairs of these items could take hours. */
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

/* NULL if @count is within the limit; else a text such as "more than 131072 mounts". */
const char *limit_exceeded(enum limit limit, size_t count);

#endif
