// SPDX-License-Identifier: GPL-2.0
#include "analysis/ceiling.h"
#include "cmd/gdrcopy.h"
#include "cmd/prove.h"
#include "cmd/tracing.h"
#include "render/gdrcopy.h"
#include "render/json.h"
#include "render/run.h"
#include "render/text.h"
#include "util/units.h"

static strings devices;
static bool trace;
static struct prove_options settings = { .timeout_s = PROVE_TIMEOUT_S,
					 .threshold = SLOW_BELOW_PERCENT };

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE",
	  "test only this device, by name, port, interface or PCI address; may be repeated",
	  .list = &devices },
	{ "size", 's', "BYTES", "bytes for each transfer (4M, or less under a low memlock limit)",
	  .size = &settings.bytes, .min = 1, .max = GIB },
	{ "timeout", 0, "SECONDS", "the time limit of each step (30)",
	  .number = &settings.timeout_s, .min = 1, .max = 3600 },
	{ "bandwidth", .help = "also measure each path for a second or two, and judge it",
	  .flag = &settings.bandwidth },
	{ "threshold", 0, "PERCENT", "warn under this share of a path's ceiling (85)",
	  .number = &settings.threshold, .max = 100 },
	{ "trace", .help = "name the step at which peermem refuses; needs gdr.ko and root",
	  .flag = &trace },
	{ "force", .help = "use GPUs and ports that jobs are using too", .flag = &settings.force },
	{ 0 },
};

static struct tracer *start_tracer(const struct evidence *evidence)
{
	struct tracer *tracer = pool_new(struct tracer);
	const char *problem;

	require_module(evidence);
	problem = tracing_start(tracer, evidence->node);
	if (problem)
		die(EXIT_UNDECIDED, "cannot trace: %s", problem);
	return tracer;
}

static int run(const strings *operands)
{
	struct evidence evidence = gather_evidence();
	struct diagnosis *diagnosis;
	rdma_ports only = { 0 };
	test_paths paths;
	gdrcopy_results gdrcopy;

	list_each(name, &devices) {
		rdma_ports found = strings_have(&devices, "all") ? only :
								   find_ports(evidence.node, name);

		list_each(port, &found)
			list_add(&only, port);
	}
	if (!settings.bytes)
		settings.bytes = prove_default_bytes(evidence.node);
	paths = plan_tests(evidence.node, &evidence.routes, &only);
	if (trace)
		settings.tracer = start_tracer(&evidence);
	evidence.results = prove_paths(&evidence, &paths, &settings);
	if (trace)
		tracer_close(settings.tracer);
	gdrcopy = check_gdrcopy(&evidence.routes, &only, &settings);
	diagnosis = diagnose(&evidence);

	if (common.json) {
		json_t *report = json_report();

		json_add_diagnosis(report, evidence.node, diagnosis);
		json_add_results(report, &evidence.results);
		json_add_gdrcopy(report, &gdrcopy);
		if (settings.bandwidth)
			json_add_judgements(report, &evidence.judgements);
		json_print(report);
	} else {
		if (trace)
			print_folded(stdout, "Traced:", 9,
				     tracing_subjects(settings.tracer, "no client"));
		print_results(&evidence.results, &evidence.judgements, diagnosis, common.verbose);
		print_gdrcopy(&gdrcopy);
	}
	return prove_exit_status(&evidence.results, diagnosis);
}

const struct command test_command = {
	.name = "test",
	.summary = "prove it: verified transfers on every active port, from host and GPU memory",
	.description = "Runs RDMA write, read and send between two queue pairs of each active "
		       "port, first in host memory, then in each GPU's memory through its nearest "
		       "NIC, by peermem and by dma-buf. The destination is poisoned first and "
		       "every byte is compared. The data stays inside the NIC: it does not cross "
		       "the cable. Where gdrcopy is installed, it is checked too.",
	.example = "sudo gdrctl test -d mlx5_0",
	.options = { options, callback_option, verbose_option, strict_option, report_options },
	.run = run,
};
