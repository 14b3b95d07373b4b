// SPDX-License-Identifier: GPL-2.0
/* `gdrctl peermem test` as a table, JSON or JUnit. */
#include <inttypes.h>

#include "render/junit.h"
#include "render/notes.h"
#include "render/peermem.h"
#include "render/terminal.h"
#include "util/units.h"

static const char *subject(const struct conformance *report)
{
	return fmt("%s via %s%s", report->route->gpu->pci->label,
		   report->port ? report->port->name : "no port",
		   report->port && report->port->dev->software ? " (a software device)" : "");
}

json_t *json_conformance(const struct conformance *report)
{
	json_t *top = json_report(), *cases = json_array(), *latency = json_array();

	list_each(one, &report->cases)
		json_array_append_new(
			cases, json_pack("{ss ss so sI sI}", "case", one->name, "result",
					 outcome_name(one->outcome), "reason", json_text(one->note),
					 "registrations", (json_int_t)one->registrations,
					 "verified_bytes", (json_int_t)one->verified_bytes));
	for (const struct registration_latency *row = report->latency;
	     row < report->latency + LATENCY_SIZES && row->bytes; row++)
		json_array_append_new(latency,
				      json_pack("{sI sI sI}", "size_bytes", (json_int_t)row->bytes,
						"register_ns", (json_int_t)row->register_ns,
						"deregister_ns", (json_int_t)row->deregister_ns));
	json_object_update_new(
		top, json_pack("{ss so so sb so so so}", "gpu", report->route->gpu->pci->bdf,
			       "device", json_text(report->port ? report->port->dev->name : NULL),
			       "modules", json_strings(&report->modules), "traced", report->traced,
			       "cases", cases, "latency", latency, "largest_bytes",
			       report->largest_bytes ? json_integer(report->largest_bytes) :
						       json_null()));
	return top;
}

void print_conformance(const struct conformance *report)
{
	struct table *cases = table_new("CASE|RESULT|>REGISTRATIONS|>VERIFIED");
	struct table *latency = table_new(">SIZE|>REGISTER|>DEREGISTER");
	notes case_notes = { 0 };

	print_wrapped(stdout, "", 0,
		      fmt("%s%s%s", subject(report), report->modules.len ? ", client " : "",
			  strings_join(&report->modules, ", ")));
	putchar('\n');
	list_each(one, &report->cases)
		table_row(cases, one->name,
			  one->outcome == OUTCOME_FAIL ? "FAIL" : outcome_name(one->outcome),
			  one->registrations ? fmt("%" PRId64, one->registrations) : NULL,
			  one->verified_bytes ? size_text(one->verified_bytes) : NULL);
	table_print(cases);
	if (report->latency[0].bytes)
		printf("Median latency%s:\n", report->traced ? ", including tracing overhead" : "");
	for (const struct registration_latency *row = report->latency;
	     row < report->latency + LATENCY_SIZES && row->bytes; row++)
		table_row(latency, size_text(row->bytes), duration_text(row->register_ns),
			  duration_text(row->deregister_ns));
	table_print(latency);
	if (report->largest_bytes)
		printf("Largest buffer registered: %s\n\n", size_text(report->largest_bytes));
	list_each(one, &report->cases)
		if (one->note)
			notes_add(&case_notes, outcome_name(one->outcome), one->name, one->note);
	print_notes(&case_notes);
}

void print_conformance_junit(const struct conformance *report)
{
	junit_cases cases = { 0 };

	list_each(one, &report->cases)
		junit_add(&cases, subject(report), one->name, one->outcome, one->note)->seconds =
			one->seconds;
	junit_write(stdout, "gdrctl peermem test", &cases);
}
