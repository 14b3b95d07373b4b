// SPDX-License-Identifier: GPL-2.0
#include "render/fleet/comparison.h"

#include "render/json/json.h"
#include "render/terminal.h"
#include "render/text.h"
#include "util/hostlist.h"

#define INDENT 10
#define BRIEF_LINES 100

/* "mlx5_2 at x8, the other 511 at x16" */
static const char *summary(const struct difference *d)
{
	const char *others = d->usual_hosts.len ?
				     hostlist_fold(&d->usual_hosts) :
				     fmt(d->only_two ? "the other %zu" : "%zu others", d->nr_usual);

	return fmt("%s %s, %s %s", strings_brief(&d->subjects, 8), d->value, others, d->usual);
}

/* Lines are not wrapped, so that grep prints a node together with its message. */
static void print_line(const char *label, enum colour colour, const strings *hosts,
		       const char *text)
{
	printf("%s%*s%s: %s\n", colourize(colour, label), INDENT - (int)strlen(label), "",
	       text_safe(hostlist_fold(hosts)), text_safe(text));
}

void print_fleet_comparison(const struct fleet_comparison *c, bool verbose)
{
	size_t shown = verbose ? c->differences.len : MIN(c->differences.len, BRIEF_LINES);
	const strings *most = c->groups.len ? &c->groups.at[0]->hosts : NULL;

	size_t lost = 0;

	list_each(group, &c->silent)
		lost += group->hosts.len;
	list_each(group, &c->broken)
		lost += group->hosts.len;
	/* If the largest groups are tied, no group counts as the norm. */
	if (most && (c->groups.len == 1 || c->groups.at[1]->hosts.len < most->len))
		print_line("alike", COLOUR_NONE, most,
			   fmt("%zu of %s%s", most->len, text_count(c->nr_nodes, "node"),
			       lost ? fmt("; %zu more had no usable snapshot", lost) : ""));
	for (size_t i = 0; i < shown; i++) {
		const struct difference *d = c->differences.at[i];

		print_line(d->conflict ? "conflict" : "differs",
			   d->conflict ? COLOUR_BAD : COLOUR_WARN, &d->hosts, summary(d));
	}
	if (shown < c->differences.len)
		printf("%*sand %zu more; -v shows all\n", INDENT, "", c->differences.len - shown);
	list_each(f, &c->findings)
		print_line(severity_name(f->severity), severity_colour(f->severity), &f->hosts,
			   fmt("%s: %s%s", f->id, f->summary,
			       f->scope == SCOPE_NODE ? "" : fmt(" [%s]", scope_name(f->scope))));
	if (c->findings.len)
		printf("%*sTo see the fixes, run: gdrctl report -o - --from SNAPSHOT\n", INDENT,
		       "");
	list_each(group, &c->silent)
		print_line("silent", COLOUR_WARN, &group->hosts, group->reason);
	list_each(group, &c->broken)
		print_line("broken", COLOUR_WARN, &group->hosts, group->reason);
}

static json_t *hosts_object(const strings *hosts)
{
	return json_pack("{so so}", "hosts", json_strings(hosts), "hostlist",
			 json_text(hostlist_fold(hosts)));
}

static json_t *group_list(const node_groups *groups)
{
	json_t *array = json_array();

	list_each(group, groups) {
		json_t *object = hosts_object(&group->hosts);

		if (group->reason)
			json_object_set_new(object, "reason", json_text(group->reason));
		else
			json_object_set_new(object, "findings", json_strings(&group->finding_ids));
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *finding_list(const fleet_findings *findings)
{
	json_t *array = json_array();

	list_each(f, findings) {
		json_t *object = hosts_object(&f->hosts);

		json_object_update_new(object,
				       json_pack("{ss ss ss ss}", "id", f->id, "severity",
						 severity_name(f->severity), "scope",
						 scope_name(f->scope), "summary", f->summary));
		json_array_append_new(array, object);
	}
	return array;
}

void json_add_fleet_comparison(json_t *report, const struct fleet_comparison *c)
{
	json_t *differences = json_array();

	list_each(d, &c->differences) {
		json_t *object = hosts_object(&d->hosts);

		json_object_update_new(object,
				       json_pack("{so so so so sI sb so}", "subjects",
						 json_strings(&d->subjects), "attribute",
						 json_text(d->attribute), "value",
						 json_text(d->value), "usual", json_text(d->usual),
						 "usual_nodes", (json_int_t)d->nr_usual, "conflict",
						 d->conflict, "summary", json_text(summary(d))));
		json_array_append_new(differences, object);
	}
	json_object_update_new(
		report, json_pack("{sI so so so so so}", "nodes", (json_int_t)c->nr_nodes, "groups",
				  group_list(&c->groups), "differences", differences, "findings",
				  finding_list(&c->findings), "silent", group_list(&c->silent),
				  "broken", group_list(&c->broken)));
}
