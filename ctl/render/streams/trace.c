// SPDX-License-Identifier: GPL-2.0
/* `gdrctl peermem trace`, as text and as JSON. */
#include <inttypes.h>

#include "render/json/json.h"
#include "render/streams/streams.h"
#include "render/terminal.h"
#include "util/units.h"

#define HELD_SHOWN 20

static const char *nic_name(const struct stream_style *style, struct pci_addr addr)
{
	const struct pci_dev *dev = pci_find(&style->node->pci, addr);

	return dev && dev->label ? dev->label : pci_addr_text(addr);
}

static const char *range_text(const struct call *call)
{
	return fmt("0x%" PRIx64 " %s", call->address, size_text((int64_t)call->bytes));
}

static const char *result_text(const struct call *call)
{
	if (call->kind == CALL_ACQUIRE)
		return call->result > 0 ? "claimed" : "declined";
	return call->result ? kernel_errno_text(abs(call->result)) : "ok";
}

static bool refused_here(const struct call *call, const struct registration *r)
{
	return r && r->refusal && r->refused_in == call->kind;
}

static void print_call_json(const struct stream_style *style, const struct call *call,
			    const struct registration *r)
{
	json_t *line = stream_line(style, call->start_ns, call_kind_name(call->kind));
	const struct call *range = r ? &r->acquire : call;

	json_object_update_new(line,
			       json_pack("{so si so so si sI}", "registration",
					 r ? json_integer(r->number) : json_null(), "pid",
					 call->pid, "process", json_text(call->comm), "module",
					 json_text(call->module), "result", call->result,
					 "duration_ns", (json_int_t)call->duration_ns));
	if (range->bytes)
		json_object_update_new(line, json_pack("{ss sI}", "address",
						       fmt("0x%" PRIx64, range->address),
						       "size_bytes", (json_int_t)range->bytes));
	if (call->has_nic || (r && r->has_nic))
		json_object_set_new(line, "nic",
				    json_text(pci_addr_text(call->has_nic ? call->nic : r->nic)));
	if (r && r->gpu_err)
		json_object_set_new(line, "gpu_errno", json_integer(r->gpu_err));
	if (refused_here(call, r))
		json_object_set_new(line, "cause", json_string(refusal_name(r->refusal)));
	stream_emit(line);
}

void print_call(const struct stream_style *style, const struct call *call,
		const struct registration *r)
{
	const char *what = "";

	if (call->lost) {
		stream_lost(style, call->start_ns, call->lost, "%T");
		return;
	}
	if (style->json) {
		print_call_json(style, call, r);
		return;
	}
	if (call->bytes && call->kind != CALL_GET_PAGES)
		what = fmt("%s: ", range_text(call));
	else if (call->has_nic)
		what = fmt("%s: ", text_safe(nic_name(style, call->nic)));
	printf("%s %s[%d] %-4s %-10s %s%s, %s\n", stream_time(style, call->start_ns, "%T"),
	       text_safe(call->comm), call->pid, r ? fmt("#%" PRId64, r->number) : "-",
	       call_kind_name(call->kind), what, result_text(call),
	       duration_text(call->duration_ns));
	if (refused_here(call, r))
		print_wrapped(stdout, "", 16, registration_failure(r));
}

void print_probes(const struct stream_style *style, const struct call *call,
		  const struct traced_client *client)
{
	strings names = { 0 };
	json_t *line;

	for (enum call_kind kind = CALL_ACQUIRE; client && kind <= CALL_REVOKE; kind++)
		if (client->kinds & 1U << kind)
			list_add(&names, call_kind_name(kind));
	if (!style->json) {
		printf("%s %s: %s%s\n", stream_time(style, call->start_ns, "%T"),
		       text_safe(call->module), client ? "tracing " : "unloaded",
		       strings_join(&names, " "));
		return;
	}
	line = stream_line(style, call->start_ns, call_kind_name(CALL_PROBES_CHANGED));
	json_object_update_new(line, json_pack("{so so}", "module", json_text(call->module),
					       "callbacks", json_strings(&names)));
	stream_emit(line);
}

static bool is_held(const struct registration *r)
{
	return r->mapped && !r->unpinned;
}

static json_t *held_json(const struct registration *open, size_t nr_open)
{
	json_t *array = json_array();

	for (const struct registration *r = open; r < open + nr_open; r++)
		if (is_held(r))
			json_array_append_new(
				array,
				json_pack("{sI si so ss sI so sb}", "registration",
					  (json_int_t)r->number, "pid", r->acquire.pid, "process",
					  json_text(r->acquire.comm), "address",
					  fmt("0x%" PRIx64, r->acquire.address), "size_bytes",
					  (json_int_t)r->acquire.bytes, "nic",
					  json_text(r->has_nic ? pci_addr_text(r->nic) : NULL),
					  "invalidated", r->invalidated));
	return array;
}

static void print_summary_json(const struct stream_style *style, const struct trace_totals *totals,
			       json_t *held)
{
	json_t *line = stream_line(style, clock_ns(), "summary");
	json_t *failures = json_object(), *latency = json_object();

	for (enum refusal refusal = REFUSAL_NO_CLIENT; refusal < NR_REFUSALS; refusal++)
		if (totals->refusals[refusal])
			json_object_set_new(failures, refusal_name(refusal),
					    json_integer(totals->refusals[refusal]));
	for (enum call_kind kind = CALL_ACQUIRE; kind <= CALL_INVALIDATE; kind++) {
		const struct call_times *times = &totals->times[kind];

		if (times->count)
			json_object_set_new(latency, call_kind_name(kind),
					    json_pack("{sI sI sI sI}", "calls",
						      (json_int_t)times->count, "min_ns",
						      (json_int_t)times->least_ns, "mean_ns",
						      (json_int_t)(times->total_ns / times->count),
						      "max_ns", (json_int_t)times->most_ns));
	}
	json_object_update_new(line, json_pack("{sI sI sI sI so so so sI sI}", "attempts",
					       (json_int_t)totals->attempts, "registered",
					       (json_int_t)totals->mapped, "registered_bytes",
					       (json_int_t)totals->bytes, "invalidations",
					       (json_int_t)totals->invalidations, "failures",
					       failures, "latency", latency, "held", held, "missed",
					       (json_int_t)totals->missed, "lost",
					       (json_int_t)totals->lost));
	stream_emit(line);
}

static void print_latency(const struct trace_totals *totals)
{
	struct table *table = table_new("CALLBACK|>CALLS|>MIN|>MEAN|>MAX");

	for (enum call_kind kind = CALL_ACQUIRE; kind <= CALL_INVALIDATE; kind++) {
		const struct call_times *times = &totals->times[kind];

		if (times->count)
			table_row(table, call_kind_name(kind), fmt("%" PRId64, times->count),
				  duration_text(times->least_ns),
				  duration_text(times->total_ns / times->count),
				  duration_text(times->most_ns));
	}
	table_print(table);
}

static void print_held(const struct stream_style *style, const struct registration *open,
		       size_t nr_open)
{
	struct table *table = table_new("HELD|PROCESS|RANGE|NIC");
	size_t n = 0;

	for (const struct registration *r = open; r < open + nr_open; r++)
		if (is_held(r) && n++ < HELD_SHOWN)
			table_row(table, fmt("#%" PRId64, r->number),
				  fmt("%s[%d]", r->acquire.comm, r->acquire.pid),
				  range_text(&r->acquire),
				  r->has_nic ? nic_name(style, r->nic) : NULL);
	table_print(table);
	printf("%s from this trace still held%s\n", text_count(n, "registration"),
	       n > HELD_SHOWN ? "; --json lists all" : "");
}

void print_trace_summary(const struct stream_style *style, const struct trace_totals *totals,
			 const struct registration *open, size_t nr_open)
{
	if (style->json) {
		print_summary_json(style, totals, held_json(open, nr_open));
		return;
	}
	printf("\n%s: %" PRId64 " registered (%s), %s\n", text_count(totals->attempts, "attempt"),
	       totals->mapped, size_text(totals->bytes),
	       text_count(totals->invalidations, "invalidation"));
	for (enum refusal refusal = REFUSAL_NO_CLIENT; refusal < NR_REFUSALS; refusal++)
		if (totals->refusals[refusal])
			printf("%" PRId64 " failed: %s\n", totals->refusals[refusal],
			       refusal_text(refusal));
	putchar('\n');
	print_latency(totals);
	print_held(style, open, nr_open);
	if (totals->missed || totals->lost)
		printf("Incomplete: the probes missed %s, and the trace lost %s.\n",
		       text_count(totals->missed, "call"), text_count(totals->lost, "record"));
}
