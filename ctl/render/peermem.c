// SPDX-License-Identifier: GPL-2.0
#include "render/peermem.h"

#include "render/cells.h"
#include "render/text.h"

static json_t *client_object(const struct peer_client *client)
{
	return json_pack(
		"{so so so so so so so so so so so so so}", "name", json_text(client->name),
		"module", json_text(client->module), "version", json_fact(client->version),
		"registered", client->unconfirmed ? json_null() : json_true(), "invalidates",
		json_flag(client->invalidates), "counted_by", json_text(client->counted_by), "live",
		json_fact(client->live), "live_bytes", json_fact(client->live_bytes), "total",
		json_fact(client->total), "total_bytes", json_fact(client->total_bytes), "failures",
		json_fact(client->failures), "declined", json_fact(client->declined),
		"invalidations", json_fact(client->invalidations));
}

static const char *presence(struct fact fact)
{
	if (known(fact))
		return "yes";
	return absent(fact) ? "no" : "unknown";
}

void json_add_peermem(json_t *report, const struct node *node)
{
	const struct peermem *peermem = &node->peermem;
	json_t *details = json_array();

	list_each(client, &peermem->details)
		json_array_append_new(details, client_object(client));
	json_object_set_new(report, "peermem",
			    json_pack("{ss so so so so}", "api", presence(peermem->exporter),
				      "exporter", json_fact(peermem->exporter), "clients",
				      json_strings(&peermem->clients), "failed",
				      json_strings(&peermem->failed), "details", details));
}

void json_add_forecast(json_t *report, const struct load_forecast *forecast)
{
	json_object_set_new(
		json_object_get(report, "peermem"), forecast->module,
		json_pack("{ss so so sb}", "state", load_cause_name(forecast->cause), "file",
			  forecast->file ? json_fact(forecast->file->path) : json_null(),
			  "modprobe_errno",
			  forecast->err ? json_integer(forecast->err) : json_null(), "certain",
			  !forecast->unsure));
}

static const char *count_cell(struct fact count, struct fact bytes)
{
	if (!known(count))
		return "unknown";
	return known(bytes) && count.num ? fmt("%s (%s)", cell_number(count), cell_size(bytes)) :
					   cell_number(count);
}

static void print_clients(const struct peermem *peermem)
{
	const char *headings = "CLIENT|VERSION|MODULE|>LIVE|>TOTAL|>FAILED|>DECLINED|>INVALIDATED";
	struct table *table = table_new(headings);
	const struct fact none = { 0 };
	strings notes = { 0 };

	list_each(client, &peermem->details) {
		const char *name = client->name ? client->name : "unknown";

		table_row(table, name, known(client->version) ? client->version.text : "unknown",
			  client->module ? client->module : "unknown",
			  count_cell(client->live, client->live_bytes),
			  count_cell(client->total, client->total_bytes),
			  count_cell(client->failures, none), count_cell(client->declined, none),
			  count_cell(client->invalidations, none));
		if (fact_is(client->invalidates, 0))
			list_add(&notes,
				 fmt("%s uses persistent pins: it never invalidates a region.",
				     name));
		if (client->unconfirmed)
			list_add(&notes, fmt("Cannot tell whether %s has registered yet.", name));
		if (text_is(client->counted_by, "trace") || known(client->failures))
			strings_add_once(&notes, "Counts from a trace cover only the time since it "
						 "started. If a module has several clients, its "
						 "counts all appear under the first.");
	}
	table_print(table);
	if (peermem->details.len && !known(peermem->details.at[0]->failures))
		list_add(&notes, "To get the unknown counts, run this command again while gdrctl "
				 "peermem trace is running.");
	list_each(note, &notes)
		print_wrapped(stdout, "", 0, note);
	if (notes.len)
		putchar('\n');
}

static const char *api_text(const struct node *node)
{
	struct fact loaded = node->peermem.exporter, installed = node->installed.api_exporter;

	if (known(loaded))
		return fmt("exported by %s", loaded.text);
	if (known(installed) && !node_module(node, installed.text))
		return fmt("in %s, which is not loaded", installed.text);
	return absent(loaded) ? "not in the running RDMA core" :
				fmt("unknown; /proc/kallsyms: %s", fact_why(loaded));
}

void print_peermem(const struct node *node, const struct diagnosis *diagnosis, bool with_clients)
{
	strings modules = { 0 };

	list_each(client, &node->peermem.details)
		strings_add_once(&modules, client->module ? client->module : client->name);
	print_wrapped(stdout, "API:", 9, api_text(node));
	print_wrapped(stdout, "Loaded:", 9,
		      modules.len ? strings_join(&modules, ", ") : "no client");
	putchar('\n');
	if (with_clients)
		print_clients(&node->peermem);
	print_findings(stdout, diagnosis, !with_clients || !node->peermem.details.len);
	if (!with_clients && node_module(node, "nvidia_peermem"))
		puts("nvidia-peermem is loaded, so it is registered as a peer-memory client. There "
		     "is nothing to fix.");
}
