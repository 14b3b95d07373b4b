/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of this folder share to list how two states of a node differ. */
#ifndef RULES_CHANGES_CHANGES_H
#define RULES_CHANGES_CHANGES_H

#include "analysis/match.h"
#include "rules/changes/compare.h"

struct diff_context {
	const struct evidence *before, *after;
	const struct tolerances *tolerances;
	matches matches;
	struct comparison *comparison;
};

/* Whose facts are being compared. */
struct diff_subject {
	struct diff_context *diff;
	const char *subject, *title;
};

/* Equal values add nothing. */
void add_change(struct diff_context *diff, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after);
/* With a @rule it is a regression. */
void note_change(const struct diff_subject *about, const char *rule, const char *what,
		 const char *before, const char *after);
/* One that decides nothing, and is only told when both sides were read. */
void note_fact(const struct diff_subject *about, const char *what, struct fact before,
	       struct fact after);
/* A device that is not listed is lost only if the list is whole. */
void note_gone(const struct diff_subject *about, const char *rule, const char *what,
	       struct fact list);

/* The route of the same GPU in the later state; NULL if that GPU has gone. */
const struct route *route_after(const struct diff_context *diff, const struct route *old);
/* @redacted says that identifiers were replaced in one of the two states. */
void compare_devices(struct diff_context *diff, bool redacted);
void compare_results(struct diff_context *diff);
void compare_system(struct diff_context *diff);
void compare_settings(struct diff_context *diff, bool redacted);

#define RULE_UNREAD "verbs.no-longer-read"

#endif
