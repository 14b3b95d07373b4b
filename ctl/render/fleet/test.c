// SPDX-License-Identifier: GPL-2.0
#include "render/fleet/test.h"

#include "model/partition.h"
#include "render/json/json.h"
#include "render/terminal.h"
#include "util/hostlist.h"

const char *outlier_text(const struct outlier *o)
{
	return fmt("%s%s%s: %s", hostlist_fold(&o->hosts), o->hosts.len && o->port ? " " : "",
		   o->port ? o->port : "", o->text);
}

static size_t count_good(const struct rail_test *rail)
{
	size_t count = 0;

	for (size_t node = 0; node < rail->nr_nodes; node++)
		count += rail->ports[node].rating == RATING_GOOD;
	return count;
}

static void add_number(strings *seen, int64_t value)
{
	if (value >= 0)
		strings_add_once(seen, fmt("%d", (int)value));
}

static void print_settings(const struct fleet_run *run)
{
	static const char *const names[] = { "traffic class", "SL", "GID index", "P_Key",
					     "libfabric's provider" };
	strings seen[ARRAY_SIZE(names)] = { 0 }, parts = { 0 };

	list_each(rail, &run->rails) {
		list_each(pair, &rail->pair_tests) {
			for (const struct path_settings *end = pair->used; end < pair->used + 2;
			     end++) {
				add_number(&seen[0], end->tclass);
				add_number(&seen[1], end->sl);
				add_number(&seen[2], end->gid_index);
				if (*end->provider)
					strings_add_once(&seen[4], end->provider);
				if (end->pkey > 0)
					strings_add_once(&seen[3], partition_key_text(end->pkey));
			}
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (seen[i].len)
			list_add(&parts, fmt("%s %s", names[i], strings_join(&seen[i], " or ")));
	if (parts.len)
		print_wrapped(stdout, "Used", 13, strings_join(&parts, ", "));
	if (run->nccl_settings.len)
		print_wrapped(stdout, "From NCCL", 13, strings_join(&run->nccl_settings, ", "));
}

void print_fleet_run(const struct fleet_run *run, const outliers *list)
{
	struct table *table = table_new("RAIL|>GOOD PORTS|>TYPICAL|>CEILING|>PAIRS|>ROUNDS");

	list_each(rail, &run->rails)
		table_row(table, rail->name, fmt("%zu of %zu", count_good(rail), rail->nr_nodes),
			  rail->typical_gbps > 0 ? fmt("%.3g Gb/s", rail->typical_gbps) : NULL,
			  rail->ceiling_gbps > 0 ? fmt("%.3g Gb/s", rail->ceiling_gbps) : NULL,
			  fmt("%zu", rail->pair_tests.len), fmt("%d", rail->rounds));
	table_print(table);
	print_settings(run);
	list_each(outlier, list)
		print_wrapped(stdout, outlier->kind, 13, outlier_text(outlier));
	if (!list->len)
		printf("No outliers among %s; every transfer was verified.\n",
		       text_count(run->nr_nodes, "node"));
}

static json_t *number_or_null(int64_t value)
{
	return value < 0 ? json_null() : json_integer(value);
}

static json_t *settings_object(const struct path_settings *used)
{
	return json_pack("{so so so so so}", "provider",
			 json_text(*used->provider ? used->provider : NULL), "tclass",
			 number_or_null(used->tclass), "sl", number_or_null(used->sl), "gid_index",
			 number_or_null(used->gid_index), "pkey",
			 json_text(partition_key_text(MAX(used->pkey, 0))));
}

static json_t *pair_test_object(const struct fleet_run *run, const struct pair_test *t)
{
	const char *reason = t->cancelled ? "a node stopped responding" : t->failure;
	const char *result = t->cancelled ? "skip" : t->failure ? "fail" : "pass";

	return json_pack("{so so si ss sf so so so}", "a", json_text(run->nodes[t->a].host), "b",
			 json_text(run->nodes[t->b].host), "round", t->round, "result", result,
			 "gbps", t->gbps, "reason", json_text(reason), "a_used",
			 settings_object(&t->used[0]), "b_used", settings_object(&t->used[1]));
}

static json_t *rail_object(const struct fleet_run *run, const struct rail_test *rail)
{
	json_t *ports = json_array(), *pairs = json_array();

	for (size_t node = 0; node < rail->nr_nodes; node++)
		json_array_append_new(
			ports, json_pack("{so so ss sf}", "host", json_text(run->nodes[node].host),
					 "port_name", json_text(rail->ports[node].name), "standing",
					 rating_name(rail->ports[node].rating), "gbps",
					 tested_port_gbps(&rail->ports[node])));
	list_each(t, &rail->pair_tests)
		json_array_append_new(pairs, pair_test_object(run, t));
	return json_pack("{so so so si so so}", "name", json_text(rail->name), "typical_gbps",
			 rail->typical_gbps > 0 ? json_real(rail->typical_gbps) : json_null(),
			 "ceiling_gbps",
			 rail->ceiling_gbps > 0 ? json_real(rail->ceiling_gbps) : json_null(),
			 "rounds", rail->rounds, "ports", ports, "pairs", pairs);
}

void json_add_fleet_run(json_t *report, const struct fleet_run *run, const outliers *list)
{
	json_t *rails = json_array(), *entries = json_array();

	list_each(rail, &run->rails)
		json_array_append_new(rails, rail_object(run, rail));
	list_each(o, list)
		json_array_append_new(entries,
				      json_pack("{ss ss so so so}", "kind", o->kind, "severity",
						severity_name(o->severity), "hosts",
						json_strings(&o->hosts), "port_name",
						json_text(o->port), "summary", json_text(o->text)));
	json_object_update_new(report,
			       json_pack("{sI so so so}", "nodes", (json_int_t)run->nr_nodes,
					 "outliers", entries, "rails", rails, "nccl_settings",
					 json_strings(&run->nccl_settings)));
}
