// SPDX-License-Identifier: GPL-2.0
#include "analysis/ceiling.h"
#include "cmd/gdrcopy.h"
#include "cmd/prove.h"
#include "cmd/tracing.h"
#include "render/gdrcopy.h"
#include "render/json/json.h"
#include "render/run.h"
#include "render/text.h"
#include "util/units.h"

static strings devices;
static bool trace, all_pairs;
static struct prove_options settings = { .timeout_s = PROVE_TIMEOUT_S,
					 .threshold = SLOW_BELOW_PERCENT };

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE",
	  "test only this device, by name, port, interface or PCI address; may be repeated",
	  .list = &devices },
	{ "all-pairs", .help = "test each GPU through every NIC, and not only through its nearest",
	  .flag = &all_pairs },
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

/* The operands; and next to -d, what --gpu names, for which a label then does as well. */
static strings take_gpu_names(const strings *operands)
{
	strings names = { 0 }, addresses = { 0 };

	list_each(name, operands)
		list_add(&names, name);
	if (!devices.len)
		return names;
	list_each(name, &common.accelerators) {
		list_add(&names, name);
		if (pci_addr_parse(name, &(struct pci_addr){ 0 }))
			list_add(&addresses, name);
	}
	common.accelerators = addresses;
	common.gpu_option_chooses = true;
	return names;
}

static routes choose_pairs(const struct evidence *evidence, const strings *gpu_names,
			   const rdma_ports *only)
{
	routes gpus = { 0 };

	list_each(route, &evidence->routes) {
		bool named = !gpu_names->len;

		list_each(name, gpu_names)
			named |= find_route(evidence, name) == route;
		if (named)
			list_add(&gpus, route);
	}
	return all_pairs || (gpu_names->len && devices.len) ?
		       plan_pairs(evidence->node, &gpus, only) :
		       gpus;
}

static int run(const strings *operands)
{
	const strings gpu_names = take_gpu_names(operands);
	struct evidence evidence = gather_evidence();
	struct diagnosis *diagnosis;
	rdma_ports only = { 0 };
	routes pairs;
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
	list_each(name, &gpu_names)
		find_route(&evidence, name);
	pairs = choose_pairs(&evidence, &gpu_names, &only);
	paths = plan_tests(evidence.node, &pairs, &only);
	if (trace)
		settings.tracer = start_tracer(&evidence);
	evidence.results = prove_paths(&evidence, &paths, &settings);
	if (trace)
		tracer_close(settings.tracer);
	gdrcopy = check_gdrcopy(&pairs, &only, &settings);
	diagnosis = diagnose(&evidence);

	if (common.json) {
		json_t *report = json_report();

		json_add_diagnosis(report, evidence.node, diagnosis);
		json_add_results(report, &evidence.results);
		json_add_gpu_counts(report, evidence.node, &evidence.results);
		json_add_gdrcopy(report, &gdrcopy);
		if (settings.bandwidth)
			json_add_judgements(report, &evidence.judgements);
		json_print(report);
	} else {
		if (trace)
			print_folded(stdout, "Traced:", 9,
				     tracing_subjects(settings.tracer, "no client"));
		print_results(evidence.node, &evidence.results, &evidence.judgements, diagnosis,
			      common.verbose);
		print_gdrcopy(&gdrcopy);
	}
	return prove_exit_status(&evidence.results, diagnosis);
}

const struct command test_command = {
	.name = "test",
	.operands = "[GPU...]",
	.summary = "prove it: verified transfers on every active port, from host and GPU memory",
	.description =
		"Runs RDMA write, read and send between two queue pairs of each active port, first "
		"in host memory, then in each GPU's memory through its nearest NIC, by peermem and "
		"by dma-buf. The destination is poisoned first and every byte is compared. The "
		"data stays inside the NIC: it does not cross the cable. Where gdrcopy is "
		"installed, it is checked too. Name a GPU to test only that one. With -d, it is "
		"tested through that device, near or not, and --gpu names a GPU too.",
	.example = "sudo gdrctl test GPU0 -d mlx5_4",
	.options = { options, callback_option, verbose_option, strict_option, report_options },
	.max_operands = SIZE_MAX,
	.run = run,
};
