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
			    json_pack("{ss so so so so so}", "api", presence(peermem->exporter),
				      "exporter", json_fact(peermem->exporter), "clients",
				      json_strings(&peermem->clients), "failed",
				      json_strings(&peermem->failed), "undecided",
				      json_strings(&peermem->undecided), "details", details));
}

void json_add_forecast(json_t *report, const struct load_forecast *forecast)
{
	json_object_set_new(
		json_object_get(report, "peermem"),
		text_is(forecast->module, "nvidia_peermem") ? forecast->module : "module",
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

static const char *loaded_text(const struct peermem *peermem)
{
	const char *unknown = fmt("%s may be a client; run as root with gdr.ko loaded to find out",
				  strings_join(&peermem->undecided, " or "));
	strings modules = { 0 };

	list_each(client, &peermem->details)
		strings_add_once(&modules, client->module ? client->module : client->name);
	if (!modules.len)
		return peermem->undecided.len ? fmt("unknown: %s", unknown) : "no client";
	return fmt("%s%s%s", strings_join(&modules, ", "), peermem->undecided.len ? "; also, " : "",
		   peermem->undecided.len ? unknown : "");
}

static const char *loaded_module_text(const struct peermem *peermem, const char *module)
{
	const struct peer_client *client = peer_client_in(peermem, module);

	if (text_is(module, "nvidia_peermem"))
		return "nvidia-peermem is loaded, so it is registered as a peer-memory client. "
		       "There is nothing to fix.";
	if (!client)
		return fmt("%s is loaded, but gdrctl found no peer-memory client in it.", module);
	return fmt("%s is loaded, and has a peer-memory client. To see whether it works, run "
		   "gdrctl peermem test.",
		   module);
}

void print_peermem(const struct node *node, const struct diagnosis *diagnosis, const char *module)
{
	print_wrapped(stdout, "API:", 9, api_text(node));
	print_wrapped(stdout, "Loaded:", 9, loaded_text(&node->peermem));
	putchar('\n');
	if (!module)
		print_clients(&node->peermem);
	print_findings(stdout, diagnosis, module || !node->peermem.details.len);
	if (module && node_module(node, module))
		print_wrapped(stdout, "", 0, loaded_module_text(&node->peermem, module));
}
