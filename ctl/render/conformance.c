// SPDX-License-Identifier: GPL-2.0
#include "render/conformance.h"

#include <inttypes.h>

#include "render/junit.h"
#include "render/notes.h"
#include "render/terminal.h"
#include "util/units.h"

static const char *subject(const struct conformance *report)
{
	const char *memory = report->route ? report->route->gpu->pci->label : report->source;

	if (report->route && report->source)
		memory = fmt("%s (%s)", memory, report->source);
	return fmt("%s via %s%s", memory, report->port ? report->port->name : "no port",
		   report->port && report->port->dev->software ? " (a software device)" : "");
}

static const char *case_text(const struct case_result *one)
{
	if (!one->broken)
		return one->note;
	return fmt("%s. This breaks the rule \"%s\": %s", one->note, driver_rule_name(one->broken),
		   driver_rule_text(one->broken));
}

static json_t *case_object(const struct case_result *one)
{
	json_t *object = json_pack("{ss ss so so sI sI}", "case", one->name, "result",
				   outcome_name(one->outcome), "reason", json_text(one->note),
				   "rule", json_text(driver_rule_name(one->broken)),
				   "registrations", (json_int_t)one->registrations,
				   "verified_bytes", (json_int_t)one->verified_bytes);

	if (one->gets)
		json_object_set_new(object, "gets", json_text(one->gets));
	return object;
}

static void add_peermem(json_t *top, const struct conformance *report)
{
	json_t *latency = json_array();

	for (const struct registration_latency *row = report->latency;
	     row < report->latency + LATENCY_SIZES && row->bytes; row++)
		json_array_append_new(latency,
				      json_pack("{sI sI sI}", "size_bytes", (json_int_t)row->bytes,
						"register_ns", (json_int_t)row->register_ns,
						"deregister_ns", (json_int_t)row->deregister_ns));
	json_object_update_new(
		top, json_pack("{so sb so so}", "modules", json_strings(&report->modules), "traced",
			       report->traced, "latency", latency, "largest_bytes",
			       report->largest_bytes ? json_integer(report->largest_bytes) :
						       json_null()));
}

json_t *json_conformance(const struct conformance *report)
{
	json_t *top = json_report(), *cases = json_array();

	list_each(one, &report->cases)
		json_array_append_new(cases, case_object(one));
	json_object_update_new(
		top,
		json_pack("{so so so sb so}", "gpu",
			  json_text(report->route ? report->route->gpu->pci->bdf : NULL), "source",
			  json_text(report->source), "device",
			  json_text(report->port ? report->port->dev->name : NULL), "unmap_checked",
			  report->sees_unmapping == ANSWER_YES, "cases", cases));
	if (report->method == MEMORY_PEERMEM)
		add_peermem(top, report);
	else
		json_object_set_new(top, "exporter", json_text(report->exporter));
	return top;
}

/* What a pass does not show. */
static void print_limits(const struct conformance *report)
{
	if (report->sees_unmapping == ANSWER_NO)
		print_wrapped(stdout, "", 0,
			      "No IOMMU translated these addresses, so a mapping that is never "
			      "unmapped cannot be seen.");
	if (report->sees_unmapping && !report->route)
		print_wrapped(stdout, "", 0,
			      "To check that the mappings lead to the right device's BAR, name it "
			      "with --gpu BDF.");
}

void print_conformance(const struct conformance *report)
{
	struct table *cases = table_new("CASE|RESULT|>REGISTRATIONS|>VERIFIED");
	struct table *latency = table_new(">SIZE|>REGISTER|>DEREGISTER");
	notes case_notes = { 0 };

	print_wrapped(stdout, "", 0,
		      fmt("%s%s%s%s", subject(report), report->modules.len ? ", client " : "",
			  strings_join(&report->modules, ", "),
			  report->exporter ? fmt(", exporter %s", report->exporter) : ""));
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
			notes_add(&case_notes, outcome_name(one->outcome), one->name,
				  case_text(one));
	print_notes(&case_notes);
	print_limits(report);
}

void print_conformance_junit(const struct conformance *report)
{
	junit_cases cases = { 0 };

	list_each(one, &report->cases)
		junit_add(&cases, subject(report), one->name, one->outcome, case_text(one))
			->seconds = one->seconds;
	junit_write(stdout, fmt("gdrctl %s test", memory_name(report->method)), &cases);
}
