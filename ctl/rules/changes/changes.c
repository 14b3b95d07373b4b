// SPDX-License-Identifier: GPL-2.0
#include "rules/changes/changes.h"

#include <inttypes.h>

void add_change(struct diff_context *diff, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after)
{
	struct change *change;

	if (text_is(before, after))
		return;
	change = pool_new(struct change);
	*change = (struct change){ weight, rule,   subject, title,
				   what,   before, after,   diff->comparison->changes.len };
	list_add(&diff->comparison->changes, change);
}

void note_change(const struct diff_subject *about, const char *rule, const char *what,
		 const char *before, const char *after)
{
	enum change_weight weight = rule ? CHANGE_REGRESSION : CHANGE_PLAIN;

	add_change(about->diff, text_is(rule, RULE_UNREAD) ? CHANGE_UNREAD : weight, rule,
		   about->subject, about->title, what, before, after);
}

static const char *value_text(struct fact fact)
{
	if (!known(fact))
		return absent(fact) ? "none" : "unknown";
	return fact.text ? fact.text : fmt("%" PRId64, fact.num);
}

void note_fact(const struct diff_subject *about, const char *what, struct fact before,
	       struct fact after)
{
	if (!unread(before) && !unread(after))
		note_change(about, NULL, what, value_text(before), value_text(after));
}

void note_gone(const struct diff_subject *about, const char *rule, const char *what,
	       struct fact list)
{
	note_change(about, unread(list) ? RULE_UNREAD : rule, what, "present",
		    unread(list) ? "unknown" : "gone");
}

const struct route *route_after(const struct diff_context *diff, const struct route *old)
{
	list_each(route, &diff->after->routes)
		if (route->gpu == match_after(&diff->matches, old->gpu))
			return route;
	return NULL;
}
