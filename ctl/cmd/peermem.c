// SPDX-License-Identifier: GPL-2.0
/* The two passive peermem commands. */
#include "render/peermem.h"

#include "analysis/modules/loading.h"
#include "cmd/common.h"

static int show(const struct invocation *cli, bool with_clients)
{
	struct load_forecast forecast;
	struct diagnosis *diagnosis;
	struct evidence evidence;

	evidence = gather_evidence(cli, (struct needs){ .module_files = true });
	forecast = peermem_predict(evidence.node);
	diagnosis = diagnose_loading(&evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_peermem(report, evidence.node);
		json_add_forecast(report, &forecast);
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_peermem(evidence.node, diagnosis, with_clients);
	}
	return exit_status(cli, diagnosis);
}

static int run_status(const struct invocation *cli)
{
	return show(cli, true);
}

static int run_why(const struct invocation *cli)
{
	return show(cli, false);
}

const struct command peermem_status_command = {
	.name = "peermem status",
	.summary = "list the registered peer-memory clients and the memory they have pinned",
	.description = "Shows the module that exports the peer-memory API, and each client with "
		       "its counters. The counters come from /sys/kernel/mm/memory_peers or from a "
		       "running gdrctl peermem trace; without either, they are unknown.",
	.example = "sudo gdrctl peermem status",
	.options = { strict_option, report_options, passive_options },
	.run = run_status,
};

const struct command peermem_why_command = {
	.name = "peermem why",
	.summary = "explain why nvidia-peermem or gdr.ko is not loaded",
	.description = "Reads the module's file, the modules it depends on, and the modprobe "
		       "configuration. Shows what prevents the module from loading, and how to fix "
		       "it. Does not load any module.",
	.example = "gdrctl peermem why",
	.options = { strict_option, report_options, passive_options },
	.run = run_why,
};
