// SPDX-License-Identifier: GPL-2.0
#include "cmd/gds.h"
#include "render/gds/gds.h"
#include "render/json/json.h"

static const struct option_spec options[] = {
	{ "pid", 0, "PID", "check the mounts, devices and environment of this running job",
	  .common = COMMON_PID },
	{ 0 },
};

static int run(const struct invocation *cli)
{
	struct evidence evidence = gds_gather(cli, cli->operands.len ? cli->operands.at[0] : NULL,
					      false);
	struct diagnosis *diagnosis = diagnose_storage(&evidence);

	if (cli->json) {
		json_t *report = json_report();

		json_add_gds_plan(report, evidence.node, evidence.gds, diagnosis);
		json_print(report);
	} else {
		print_gds_plan(evidence.node, evidence.gds, diagnosis, cli->verbose);
	}
	return exit_status(cli, diagnosis);
}

const struct command gds_check_command = {
	.name = "gds check",
	.operands = "[PATH]",
	.summary = "check whether reads from storage go directly to the GPU, and why not",
	.description = "Shows whether a read into GPU memory goes through nvidia-fs, through the "
		       "kernel's P2PDMA, or as a copy through the CPU. Checks PATH, or by default "
		       "every mount on NVMe or a network filesystem. Changes nothing, and needs "
		       "neither CUDA nor gdscheck.",
	.example = "sudo gdrctl gds check /scratch",
	.options = { options, p2pmem_option, verbose_option, strict_option, report_options,
		     passive_options },
	.max_operands = 1,
	.run = run,
};
