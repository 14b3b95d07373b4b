/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers, private to this folder, that list the differences between two states of a node. */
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

/* The device or mount whose facts are being compared. For the whole node, both names are NULL. */
struct diff_subject {
	struct diff_context *diff;
	const char *subject, *title;
};

/* Adds nothing if @before and @after are equal. */
void add_change(struct diff_context *diff, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after);
/* With a @rule, the change is a regression; with RULE_UNREAD, a fact that became unreadable. */
void note_change(const struct diff_subject *about, const char *rule, const char *what,
		 const char *before, const char *after);
/* Notes a change that is never a regression, and only if both values could be read. */
void note_fact(const struct diff_subject *about, const char *what, struct fact before,
	       struct fact after);
/* Notes a missing item. It counts as lost only if @list could be read, and otherwise as unknown. */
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
