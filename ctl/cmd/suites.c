// SPDX-License-Identifier: GPL-2.0
/* `gdrctl peermem test` and `gdrctl dmabuf test`. */
#include "active/suite/suite.h"
#include "active/test.h"
#include "cmd/memory.h"
#include "cmd/tracing.h"
#include "render/conformance.h"
#include "xfer/suite/case.h"

static const char *device;
static bool junit, no_skips;
static struct suite_options settings = { .timeout_s = TEST_TIMEOUT_S,
					 .start_tracer = tracing_start };

static const struct option_spec peermem_options[] = {
	{ "case", 0, "NAME,...",
	  "run only these cases: aligned, unaligned, tiny, overlapping, vmm, repeated, threaded, "
	  "freed, fork, killed, latency or largest",
	  .list = &settings.cases },
	{ "exhaust-bar1",
	  .help = "also find the largest size that can be registered; this can disturb other jobs",
	  .flag = &settings.exhaust },
	{ "invalidating",
	  .help = "require the client to invalidate a region when its memory is freed",
	  .flag = &settings.invalidating },
	{ 0 },
};

static const struct option_spec dmabuf_options[] = {
	{ "case", 0, "NAME,...",
	  "run only these cases: dynamic, pinned, revocable, aligned, unaligned, tiny, end, "
	  "overlapping, threaded, closed, freed, moved, revoked or killed",
	  .list = &settings.cases },
	{ 0 },
};

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE", "register with this device instead of the GPU's nearest",
	  .text = &device },
	{ "timeout", 0, "SECONDS", "time limit for each step (default: 30)",
	  .number = &settings.timeout_s, .min = 1, .max = 3600 },
	{ "force", .help = "use a GPU even if a job is using it", .flag = &settings.force },
	{ "no-skips", .help = "exit with 3 if a case is skipped", .flag = &no_skips },
	{ "junit", .help = "print JUnit XML", .flag = &junit },
	{ 0 },
};

static void check_options(const struct invocation *cli)
{
	strings names = { 0 };

	for (const struct conformance_case *which = conformance_cases(settings.method); which->name;
	     which++)
		list_add(&names, which->name);
	list_each(name, &settings.cases)
		if (!strings_have(&names, name))
			die(EXIT_USAGE, "there is no case '%s'; the cases are %s", name,
			    strings_join(&names, ", "));
	if (junit && cli->json)
		die(EXIT_USAGE, "--junit and --json cannot be used together");
}

/* Cases that only map prove too little, unless they are the only ones that were asked for. */
static int status_of(const struct conformance *report)
{
	size_t counts[NR_OUTCOMES] = { 0 };
	bool tried_enough = settings.cases.len;

	list_each(result, &report->cases) {
		counts[result->outcome]++;
		tried_enough |= result->verified_bytes > 0;
	}
	if (counts[OUTCOME_FAIL])
		return EXIT_FAILED;
	if (counts[OUTCOME_UNKNOWN] || (no_skips && counts[OUTCOME_SKIP]))
		return EXIT_UNDECIDED;
	return counts[OUTCOME_PASS] && tried_enough ? EXIT_FINE : EXIT_UNDECIDED;
}

static int run(const struct invocation *given, enum memory method)
{
	struct conformance report;
	struct evidence evidence;
	struct invocation cli;
	routes gpus;

	settings.method = method;
	check_options(given);
	settings.source = memory_source_option();
	cli = with_memory_device(given);
	evidence = gather_evidence(&cli, (struct needs){ .peer_modules = tracing_modules(),
							 .finds_clients = method == MEMORY_PEERMEM,
							 .gpu_option_chooses = settings.source });
	gpus = settings.source || cli.operands.len ? named_gpus(&cli, &evidence) : evidence.routes;
	settings.port = device ? find_ports(evidence.node, device).at[0] : NULL;
	if (!gpus.len && !settings.source)
		die(EXIT_UNDECIDED,
		    "this node has no GPU; use --memory-plugin or %s to test another device's "
		    "memory",
		    method == MEMORY_DMABUF ? "--dmabuf-fd" : "--mmap");
	if (gpus.len > 1 && settings.source)
		die(EXIT_USAGE, "name only one device, the one that has this memory");
	report = suite_run(evidence.node, &gpus, &settings);
	if (junit)
		print_conformance_junit(&report);
	else if (cli.json)
		json_print(json_conformance(&report));
	else
		print_conformance(&report);
	return status_of(&report);
}

static int run_peermem(const struct invocation *cli)
{
	return run(cli, MEMORY_PEERMEM);
}

static int run_dmabuf(const struct invocation *cli)
{
	return run(cli, MEMORY_DMABUF);
}

const struct command peermem_test_command = {
	.name = "peermem test",
	.operands = "[GPU]",
	.summary = "run conformance tests on a peer-memory client",
	.description =
		"Registers one device's memory through verbs in a series of edge cases, and "
		"verifies transfers through it. Checks that each mapping covers its range and "
		"leads to the device's BAR, and that every mapping and pin is released. A faulty "
		"client can crash the kernel, so use a node that you can reboot.",
	.example = "sudo gdrctl peermem test GPU0 --junit",
	.options = { peermem_options, options, memory_options, callback_option, report_options },
	.max_operands = 1,
	.run = run_peermem,
};

const struct command dmabuf_test_command = {
	.name = "dmabuf test",
	.operands = "[GPU]",
	.summary = "run conformance tests on a dma-buf exporter",
	.description =
		"Shows what a dynamic, a pinned and a revocable importer get from one device's "
		"exporter. Then verifies transfers at odd offsets, and while the memory is "
		"freed, moved or revoked and its process is killed. A faulty exporter can crash "
		"the kernel, so use a node that you can reboot.",
	.example = "sudo gdrctl dmabuf test --memory-plugin ./acme.so --gpu 03:00.0 --junit",
	.options = { dmabuf_options, options, memory_options, report_options },
	.max_operands = 1,
	.run = run_dmabuf,
};
