/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a comparison share: changes*.c list facts, and compare.c findings. */
#ifndef RULES_CHANGES_CHANGES_H
#define RULES_CHANGES_CHANGES_H

#include "analysis/match.h"
#include "rules/changes/compare.h"

struct differ {
	const struct evidence *before, *after;
	const struct tolerances *tolerances;
	matches matches;
	struct comparison *comparison;
};

/* Whose facts are being compared. */
struct topic {
	struct differ *differ;
	const char *subject, *title;
};

/* Equal values add nothing. */
void add_change(struct differ *differ, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after);
/* With a @rule it is a regression. */
void note(const struct topic *topic, const char *rule, const char *what, const char *before,
	  const char *after);
/* One that decides nothing, and is only told when both sides were read. */
void note_fact(const struct topic *topic, const char *what, struct fact before, struct fact after);
/* A device that is not listed is lost only if the list is whole. */
void note_gone(const struct topic *topic, const char *rule, const char *what, struct fact list);

/* The route of the same GPU in the later state; NULL if that GPU has gone. */
const struct route *route_after(const struct differ *differ, const struct route *old);
/* @anonymous says that identifiers were replaced in one of the two states. */
void compare_devices(struct differ *differ, bool anonymous);
void compare_results(struct differ *differ);
/* Those two, and the node's software and settings. */
void list_changes(struct differ *differ);

#define RULE_UNREAD "verbs.no-longer-read"

#endif
