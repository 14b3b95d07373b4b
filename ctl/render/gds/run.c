// SPDX-License-Identifier: GPL-2.0
/* gds verify and gds bench, as text and as JSON. */
#include <inttypes.h>

#include "render/gds/gds.h"
#include "render/json/json.h"
#include "render/terminal.h"
#include "util/units.h"

static const char *const transfer_names[] = { "GPUD", "CPUONLY", "CPU_GPU", "P2PMEM" };

static const char *result_name(const struct gds_result *r)
{
	return gds_unconfirmed(r) ? "unconfirmed" : outcome_name(r->outcome);
}

static const char *reason(const struct gds_result *r)
{
	if (r->outcome == OUTCOME_PASS)
		return gds_unconfirmed(r) ? r->basis : NULL;
	return fault_detail(&r->fault);
}

static void print_result(const char *label, const struct gds_result *r, const char *passed)
{
	enum colour colour = r->outcome == OUTCOME_FAIL			      ? COLOUR_BAD :
			     r->outcome == OUTCOME_SKIP || gds_unconfirmed(r) ? COLOUR_WARN :
										COLOUR_GOOD;

	printf("%-9s%s%*s", label, colourize(colour, result_name(r)),
	       13 - (int)strlen(result_name(r)), "");
	print_continued(stdout, 22, 22,
			r->outcome == OUTCOME_PASS ? fmt("%sthe data went %s: %s", passed,
							 gds_route_text(r->route), r->basis) :
						     reason(r));
}

void print_gds_verify(const struct gds_run *run)
{
	print_wrapped(stdout, "", 0,
		      run->device ? fmt("Between %s and device %s", run->path, run->device) :
				    run->path);
	list_each(r, &run->results)
		print_result(r->write ? "write" : "read", r,
			     fmt("%s verified; ", size_text(r->verified_bytes)));
	if (run->note)
		print_wrapped(stdout, "", 0, run->note);
}

static double seconds(const struct gds_result *r)
{
	return (double)MAX(r->elapsed_ns, 1) / NS_PER_S;
}

static double gib_per_s(const struct gds_result *r)
{
	return (double)r->bytes / GIB / seconds(r);
}

static double us_each(const struct gds_result *r, int64_t ns)
{
	return (double)ns / 1000 / (double)MAX(r->operations, 1);
}

static int64_t ceiling_mbps(const struct gds_run *run, const struct gds_result *r)
{
	if (r->transfer == TRANSFER_STAGED)
		return MIN(run->ceiling_mbps, run->host_ceiling_mbps);
	return r->transfer == TRANSFER_HOST ? run->host_ceiling_mbps : run->ceiling_mbps;
}

static void print_comparison(const struct gds_run *run)
{
	static const char *const names[] = { "GPUD: direct", "CPUONLY: no GPU", "CPU_GPU: copied" };
	struct table *table =
		table_new("TRANSFER|>GiB/s|>PCIE CEILING|>LATENCY us|>CPU us/IO|>CPU %|ROUTE");

	list_each(r, &run->results) {
		int64_t mbps = ceiling_mbps(run, r);

		if (r->outcome != OUTCOME_PASS)
			table_row(table, names[r->transfer], NULL, NULL, NULL, NULL, NULL,
				  result_name(r));
		else
			table_row(table, names[r->transfer], fmt("%.3f", gib_per_s(r)),
				  mbps ? fmt("%.1f", (double)mbps * 1e6 / 8 / GIB) : "unknown",
				  fmt("%.1f", us_each(r, r->waited_ns)),
				  fmt("%.1f", us_each(r, r->cpu_ns)),
				  fmt("%.0f", (double)r->cpu_ns / NS_PER_S / seconds(r) * 100),
				  gds_route_name(r->route));
	}
	putchar('\n');
	table_print(table);
}

static void print_gdsio_line(const struct gds_run *run, const struct gds_result *r)
{
	printf("IoType: %s%s XferType: %s Threads: %" PRId64, r->random ? "RAND" : "",
	       r->write ? "WRITE" : "READ", transfer_names[r->transfer], run->threads);
	printf(" DataSetSize: %" PRId64 "/%" PRId64 "(KiB) IOSize: %" PRId64 "(KiB)",
	       r->bytes / KIB, run->dataset_bytes / KIB, run->io_bytes / KIB);
	printf(" Throughput: %f GiB/sec, Avg_Latency: %f usecs", gib_per_s(r),
	       us_each(r, r->waited_ns));
	printf(" ops: %" PRId64 " total_time %f secs\n", r->operations, seconds(r));
}

void print_gds_bench(const struct gds_run *run)
{
	list_each(r, &run->results) {
		if (r->outcome == OUTCOME_PASS)
			print_gdsio_line(run, r);
		if (r->outcome != OUTCOME_PASS || r->transfer == TRANSFER_CUFILE)
			print_result(transfer_names[r->transfer], r, "");
		if (r->outcome == OUTCOME_PASS && r->verified_bytes)
			printf("Verified %s: every byte is correct.\n",
			       size_text(r->verified_bytes));
	}
	if (run->note)
		print_wrapped(stdout, "", 0, run->note);
	if (run->results.len > 1)
		print_comparison(run);
}

static json_t *figures(const struct gds_run *run, const struct gds_result *r)
{
	int64_t mbps = ceiling_mbps(run, r);

	return json_pack("{sb sI sI sf sf sf sf so}", "random", r->random, "bytes",
			 (json_int_t)r->bytes, "operations", (json_int_t)r->operations, "elapsed_s",
			 seconds(r), "gib_per_s", gib_per_s(r), "latency_us",
			 us_each(r, r->waited_ns), "cpu_us_per_io", us_each(r, r->cpu_ns),
			 "ceiling_gib_per_s",
			 mbps ? json_real((double)mbps * 1e6 / 8 / GIB) : json_null());
}

void json_add_gds_run(json_t *report, const struct gds_run *run, bool timed)
{
	json_t *array = json_array();

	list_each(r, &run->results) {
		json_t *object = json_pack("{ss ss ss ss so so sI}", "op",
					   r->write ? "write" : "read", "transfer",
					   transfer_names[r->transfer], "result", result_name(r),
					   "route", gds_route_name(r->route), "route_basis",
					   json_text(*r->basis ? r->basis : NULL), "reason",
					   json_text(reason(r)), "verified_bytes",
					   (json_int_t)r->verified_bytes);

		if (timed && r->outcome == OUTCOME_PASS)
			json_object_update_new(object, figures(run, r));
		json_array_append_new(array, object);
	}
	json_object_set_new(report, "note", json_text(run->note));
	json_object_update_new(
		report, json_pack("{so so sI sI sI so}", "path", json_text(run->path), "device",
				  json_text(run->device), "threads", (json_int_t)run->threads,
				  "io_bytes", (json_int_t)run->io_bytes, "dataset_bytes",
				  (json_int_t)run->dataset_bytes, "results", array));
}
