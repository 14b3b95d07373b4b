// SPDX-License-Identifier: GPL-2.0
#include "render/diff.h"

#include "active/test.h"
#include "cmd/common.h"
#include "cmd/replay.h"
#include "rules/changes/compare.h"

static struct tolerances tolerances = { 10, 25 };
static bool with_tests, force, junit;

static const struct option_spec options[] = {
	{ "test",
	  .help = "run transfers on this node, and compare them with those saved by snapshot "
		  "--test",
	  .flag = &with_tests },
	{ "force", .help = "with --test, use GPUs and ports even if jobs are using them",
	  .flag = &force },
	{ "tolerance", 0, "PERCENT", "allowed drop in bandwidth (default: 10)",
	  .number = &tolerances.bandwidth_percent, .max = 100 },
	{ "latency-tolerance", 0, "PERCENT", "allowed rise in latency (default: 25)",
	  .number = &tolerances.latency_percent, .max = 10000 },
	{ "junit", .help = "print JUnit XML", .flag = &junit },
	{ "ignore", 0, "ID", "silence this finding; may be repeated", .common = COMMON_IGNORED },
	{ 0 },
};

static const char *describe(const struct invocation *cli, const char *path,
			    const struct snapshot *snapshot, bool compared)
{
	if (!snapshot)
		return cli->sysroot ? cli->sysroot : "this node";
	return fmt("%s, taken %s%s", path, snapshot->taken,
		   snapshot->tested && !compared ? "; its transfers are not compared, because the "
						   "other side has no test results" :
						   "");
}

static int run(const struct invocation *cli)
{
	struct needs needs = { .with_storage = true };
	struct invocation second = *cli;
	struct comparison *comparison;
	struct evidence before, after;
	bool compared;

	if (!cli->operands.len)
		die(EXIT_USAGE, "diff needs a snapshot; take one with gdrctl snapshot -o FILE");
	if (cli->operands.len > 1 && cli->from)
		die(EXIT_USAGE,
		    "give the second snapshot either with --from or as an argument, not both");
	if (junit && cli->json)
		die(EXIT_USAGE, "--junit and --json cannot be used together");
	if (cli->operands.len > 1)
		second.from = cli->operands.at[1];
	check_test_options(&second, with_tests, force);
	before = snapshot_evidence(snapshot_open(cli->operands.at[0], false));
	/* A device that the first snapshot treated as a GPU is still one, if present. */
	list_each(gpu, &before.node->gpus)
		if (!gpu_maker_is_known(gpu))
			list_add(&needs.former_accelerators, gpu->pci);
	after = gather_evidence(&second, needs);
	compared = before.snapshot->tested &&
		   (after.snapshot ? after.snapshot->tested : with_tests);
	if (with_tests && !compared)
		die(EXIT_USAGE,
		    "%s has no test results to compare with; take the snapshot with --test",
		    cli->operands.at[0]);
	if (compared) {
		before.results = snapshot_results(before.snapshot, &before.routes);
		after.results = after.snapshot ? snapshot_results(after.snapshot, &after.routes) :
						 test_and_measure(&after, force);
	}
	comparison = compare_nodes(&before, &after, &tolerances);
	comparison->before_name = describe(cli, cli->operands.at[0], before.snapshot, compared);
	comparison->after_name = describe(cli, second.from, after.snapshot, compared);
	if (junit)
		print_comparison_junit(comparison);
	else if (cli->json)
		print_comparison_json(comparison);
	else
		print_comparison(comparison, cli->verbose);
	if (!comparison->changes.len || comparison->changes.at[0]->weight == CHANGE_PLAIN)
		return EXIT_FINE;
	return comparison->changes.at[0]->weight == CHANGE_REGRESSION ? EXIT_FAILED :
									EXIT_UNDECIDED;
}

const struct command diff_command = {
	.name = "diff",
	.operands = "A [B]",
	.summary = "show what changed since a snapshot, and flag regressions",
	.description = "Compares snapshot A with snapshot B, or with this node. Devices are "
		       "matched by identity, so a new name or bus number is a change, not a "
		       "regression. Exits with 1 on a regression, and with 3 if information needed "
		       "for the comparison can no longer be read.",
	.example = "sudo gdrctl diff before.json --test",
	.options = { options, verbose_option, report_options, passive_options },
	.max_operands = 2,
	.run = run,
};
