// SPDX-License-Identifier: GPL-2.0
#include "active/peermem_test.h"
#include "active/test.h"
#include "cmd/common.h"
#include "cmd/tracing.h"
#include "render/peermem.h"
#include "xfer/conformance.h"

static const char *device;
static bool junit;
static struct peermem_test_options settings = { .timeout_s = TEST_TIMEOUT_S,
						.start_tracer = tracing_start };

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE", "register with this device instead of the GPU's nearest",
	  .text = &device },
	{ "case", 0, "NAME",
	  "run only this case: aligned, unaligned, tiny, overlapping, vmm, repeated, threaded, "
	  "freed, fork, killed, latency or largest; may be repeated",
	  .list = &settings.cases },
	{ "exhaust-bar1",
	  .help = "also find the largest size that can be registered; this can disturb other jobs",
	  .flag = &settings.exhaust },
	{ "invalidating",
	  .help = "require the client to invalidate a region when its memory is freed",
	  .flag = &settings.invalidating },
	{ "timeout", 0, "SECONDS", "time limit for each step (default: 30)",
	  .number = &settings.timeout_s, .min = 1, .max = 3600 },
	{ "force", .help = "use a GPU even if a job is using it", .flag = &settings.force },
	{ "junit", .help = "print JUnit XML", .flag = &junit },
	{ 0 },
};

static void check_options(const struct invocation *cli)
{
	strings names = { 0 };

	for (const struct conformance_case *which = conformance_cases; which->name; which++)
		list_add(&names, which->name);
	list_each(name, &settings.cases)
		if (!strings_have(&names, name))
			die(EXIT_USAGE, "there is no case '%s'; the cases are %s", name,
			    strings_join(&names, ", "));
	if (junit && cli->json)
		die(EXIT_USAGE, "--junit and --json cannot be used together");
}

static int status_of(const struct conformance *report)
{
	size_t counts[NR_OUTCOMES] = { 0 };

	list_each(result, &report->cases)
		counts[result->outcome]++;
	if (counts[OUTCOME_FAIL])
		return EXIT_FAILED;
	return counts[OUTCOME_UNKNOWN] || !counts[OUTCOME_PASS] ? EXIT_UNDECIDED : EXIT_FINE;
}

static int run(const struct invocation *cli)
{
	struct conformance report;
	struct evidence evidence;

	check_options(cli);
	evidence = gather_evidence(cli, NO_NEEDS);
	settings.gpu = cli->operands.len ? find_route(&evidence, cli->operands.at[0]) : NULL;
	settings.port = device ? find_ports(evidence.node, device).at[0] : NULL;
	if (!evidence.routes.len)
		die(EXIT_UNDECIDED,
		    "this node has no GPU; use --gpu BDF to treat another PCI function as a GPU");
	report = peermem_test(evidence.node, &evidence.routes, &settings);
	if (junit)
		print_conformance_junit(&report);
	else if (cli->json)
		json_print(json_conformance(&report));
	else
		print_conformance(&report);
	return status_of(&report);
}

const struct command peermem_test_command = {
	.name = "peermem test",
	.operands = "[GPU]",
	.summary = "run conformance tests on a peer-memory client",
	.description = "Registers one GPU's memory through verbs in a series of edge cases, and "
		       "verifies transfers through it. After each case, checks in a trace that "
		       "every mapping and pin was released. A faulty client can crash the kernel, "
		       "so use a node that you can reboot.",
	.example = "sudo gdrctl peermem test GPU0 --junit",
	.options = { options, callback_option, report_options },
	.max_operands = 1,
	.run = run,
};
