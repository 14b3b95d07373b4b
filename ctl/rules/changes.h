/* SPDX-License-Identifier: GPL-2.0 */
/* What the two halves of a comparison share: changes.c lists facts, and compare.c findings. */
#ifndef RULES_CHANGES_H
#define RULES_CHANGES_H

#include "analysis/match.h"
#include "rules/compare.h"

struct differ {
	const struct evidence *before, *after;
	const struct tolerances *tolerances;
	matches matches;
	struct comparison *comparison;
};

/* Equal values add nothing. */
void add_change(struct differ *differ, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after);
void list_changes(struct differ *differ);

#define RULE_UNREAD "verbs.no-longer-read"

#endif
