// SPDX-License-Identifier: GPL-2.0

#include "render/report.h"
#include "analysis/distance.h"
#include "cmd/gdrcopy.h"
#include "cmd/output.h"
#include "cmd/replay.h"
#include "collect/identity.h"
#include "collect/pci_names.h"
#include "render/json.h"
#include "util/units.h"

#define DEFAULT_FILE "report_gpu_direct_rdma.md"

static const char *output;
static bool with_tests, redacted;
static struct prove_options settings = { .timeout_s = PROVE_TIMEOUT_S };

static const struct option_spec options[] = {
	{ "output", 'o', "FILE",
	  "write there: HTML if it ends in .html, standard output for - (" DEFAULT_FILE ")",
	  .text = &output },
	{ "test", .help = "also run the transfers and the gdrcopy check of gdrctl test",
	  .flag = &with_tests },
	{ "force", .help = "with --test, use GPUs that jobs are using too",
	  .flag = &settings.force },
	{ "redact", .help = "remove host names, addresses, serials and home directories",
	  .flag = &redacted },
	{ 0 },
};

/* What only a report needs, and status should not wait for. */
static void collect_extras(struct node_report *report)
{
	struct fs fs = open_sysroot();

	report->date = date_text();
	report->names = collect_pci_names(&fs, report->node);
	if (redacted)
		report->redactor = collect_identity(&fs, report->node);
	fs_close(&fs);
}

static void replay_extras(struct node_report *report, struct evidence *evidence)
{
	const struct snapshot *snapshot = evidence->snapshot;

	report->date = snapshot->taken;
	report->names = snapshot->names;
	report->tested = snapshot->tested;
	report->results = evidence->results = snapshot_results(snapshot, &evidence->routes);
	if (redacted)
		report->redactor = collect_identity(NULL, report->node);
}

static void run_tests(struct evidence *evidence, struct node_report *report)
{
	const rdma_ports all = { 0 };
	test_paths paths = plan_tests(evidence->node, &evidence->routes, &all);

	settings.bytes = prove_default_bytes(evidence->node);
	report->tested = true;
	report->results = evidence->results = prove_paths(evidence, &paths, &settings);
	report->gdrcopy = check_gdrcopy(&evidence->routes, &all, &settings);
}

static bool wants_html(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && (!strcasecmp(suffix, ".html") || !strcasecmp(suffix, ".htm"));
}

static void save(const struct document *doc, const char *path)
{
	struct draft draft;

	(wants_html(path) ? write_html : write_markdown)(draft_open(&draft), doc);
	if (!output_write(path, draft_close(&draft)))
		exit(EXIT_USAGE);
}

static void deliver(const struct node_report *report)
{
	const char *path = output ? output : common.json ? "-" : DEFAULT_FILE;
	const struct document doc = report_document(report);
	bool to_file = !text_is(path, "-");

	if (to_file)
		save(&doc, path);
	if (common.json)
		json_print(report_json(report));
	else if (!to_file)
		write_markdown(stdout, &doc);
	else if (!text_is(path, "/dev/stdout"))
		printf("Wrote %s. GPUDirect RDMA: %s%s\n", text_safe(path),
		       conclusion_name(report->diagnosis->gpudirect),
		       node_simulates_rdma(report->node) ? " (RDMA here is a simulation)" : "");
}

static int run(const strings *operands)
{
	struct node_report report = { 0 };
	struct evidence evidence;

	check_test_options(with_tests, settings.force);
	output_check(output);
	if (text_is(output, common.from) && !text_is(output, "-"))
		die(EXIT_USAGE,
		    "the report would replace %s, which it is made from; name another file",
		    output);
	evidence = gather_evidence();
	report.node = evidence.node;
	report.routes = evidence.routes;
	report.topology = topology_build(evidence.node);
	if (evidence.snapshot)
		replay_extras(&report, &evidence);
	else
		collect_extras(&report);
	if (with_tests)
		run_tests(&evidence, &report);
	report.diagnosis = diagnose(&evidence);
	deliver(&report);
	return report.tested ? prove_exit_status(&report.results, report.diagnosis) :
			       exit_status(report.diagnosis);
}

const struct command report_command = {
	.name = "report",
	.summary = "write the diagnosis as a Markdown or HTML document to hand to someone",
	.description = "Writes the conclusion, the findings, system and driver versions, GPUs and "
		       "NICs, the topology and each RDMA device to one file. The HTML page also "
		       "has a picture of the PCIe tree. Without --test it only reads.",
	.example = "sudo gdrctl report --test --redact -o node.html",
	.options = { options, strict_option, report_options, passive_options },
	.run = run,
};
