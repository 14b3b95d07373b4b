/* SPDX-License-Identifier: GPL-2.0 */
/* From facts to findings and verdicts. Rules open no file, read no clock and print nothing. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include "model/finding.h"
#include "model/result.h"

struct evidence {
	const struct node *node;
	routes routes;
	results results; /* empty unless transfers were run */
};

struct diagnosis *diagnose(const struct evidence *evidence);

#endif
