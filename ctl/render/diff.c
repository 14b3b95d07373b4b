// SPDX-License-Identifier: GPL-2.0
#include "render/diff.h"

#include "render/json/json.h"
#include "render/junit.h"
#include "render/text.h"

#define BRIEF_CHANGES 40

static const char *const weights[] = { "change", "unknown", "regression" };

static size_t count(const struct comparison *comparison, enum change_weight weight)
{
	size_t n = 0;

	list_each(change, &comparison->changes)
		n += change->weight == weight;
	return n;
}

void print_comparison(const struct comparison *comparison, bool verbose)
{
	size_t regressions = count(comparison, CHANGE_REGRESSION);
	size_t unknown = count(comparison, CHANGE_UNREAD), shown = 0;

	print_wrapped(stdout, "Before:", 12, comparison->before_name);
	print_wrapped(stdout, "After:", 12, comparison->after_name);
	putchar('\n');
	list_each(change, &comparison->changes)
		if (verbose || shown++ < BRIEF_CHANGES)
			print_wrapped(stdout, weights[change->weight], 12, change_text(change));
	if (shown > BRIEF_CHANGES)
		printf("and %zu more; -v shows all\n", shown - BRIEF_CHANGES);
	if (comparison->changes.len)
		putchar('\n');
	print_findings(stdout, comparison->diagnosis, verbose);
	if (regressions)
		printf("%s", colourize(COLOUR_BAD, text_count(regressions, "regression")));
	else
		printf("%s", unknown ? colourize(COLOUR_WARN,
						 "No regression in the data that could be read") :
				       colourize(COLOUR_GOOD, "No regression"));
	printf(", %s.\n", text_count(count(comparison, CHANGE_PLAIN), "other change"));
}

static json_t *changes_json(const struct comparison *comparison, enum change_weight weight)
{
	json_t *array = json_array();

	list_each(change, &comparison->changes)
		if (change->weight == weight)
			json_array_append_new(array, json_pack("{so so so so}", "subject",
							       json_text(change->title), "what",
							       json_text(change->what), "before",
							       json_text(change->before), "after",
							       json_text(change->after)));
	return array;
}

void print_comparison_json(const struct comparison *comparison)
{
	json_t *report = json_report();

	json_object_update_new(
		report, json_pack("{so so so so so}", "before", json_text(comparison->before_name),
				  "after", json_text(comparison->after_name), "regressions",
				  changes_json(comparison, CHANGE_REGRESSION), "unknown",
				  changes_json(comparison, CHANGE_UNREAD), "changes",
				  changes_json(comparison, CHANGE_PLAIN)));
	json_add_findings(report, comparison->diagnosis);
	json_print(report);
}

void print_comparison_junit(const struct comparison *comparison)
{
	static const enum outcome as_junit[] = { OUTCOME_PASS, OUTCOME_UNKNOWN, OUTCOME_FAIL };
	junit_cases cases = { 0 };

	list_each(change, &comparison->changes)
		junit_add(&cases, change->title ? change->title : "node", change->what,
			  as_junit[change->weight], change_text(change));
	if (!cases.len)
		junit_add(&cases, "node", "unchanged", OUTCOME_PASS, NULL);
	junit_write(stdout, "gdrctl diff", &cases);
}
