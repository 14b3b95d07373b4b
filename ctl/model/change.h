/* SPDX-License-Identifier: GPL-2.0 */
/* How a node differs from what it was. */
#ifndef MODEL_CHANGE_H
#define MODEL_CHANGE_H

#include "model/finding.h"

enum change_weight { CHANGE_PLAIN, CHANGE_UNREAD, CHANGE_REGRESSION };

struct change {
	enum change_weight weight;
	const char *rule; /* the finding that reports it; NULL for a plain one */
	const char *subject; /* as findings name it; NULL for the whole node */
	const char *title; /* the subject as it is shown to the user */
	const char *what, *before, *after;
	size_t order; /* the order in which changes were found */
};

struct comparison {
	const char *before_name, *after_name;
	LIST(struct change) changes; /* worst first */
	struct diagnosis *diagnosis; /* what is newly wrong, or newly unknown */
};

/* "mlx5_0/1: state active -> down" */
const char *change_text(const struct change *change);

#endif
