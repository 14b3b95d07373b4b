// SPDX-License-Identifier: GPL-2.0
/* The two passive peermem commands. */
#include "render/peermem.h"

#include "analysis/modules/loading.h"
#include "cmd/common.h"

/* Without a @module: whether it is known that there is a client, or that there is none. */
static bool peer_client_is_settled(const struct node *node, const char *module)
{
	const struct peermem *peermem = &node->peermem;

	if (module)
		return !node_module(node, module) || peer_client_in(peermem, module);
	return peermem->details.len || !peermem->undecided.len;
}

static int show(const struct invocation *cli, bool with_clients)
{
	struct needs needs = { .module_files = true };
	const char *module = "nvidia_peermem";
	struct load_forecast forecast;
	struct diagnosis *diagnosis;
	struct evidence evidence;
	int status;

	list_each(name, &cli->operands) {
		if (!text_is_name(name, "-_"))
			die(EXIT_USAGE,
			    "give a module's name, as for modprobe, and not '%s'; install a new "
			    "module and run depmod first",
			    name);
		module = module_name_of(name);
		list_add(&needs.peer_modules, module);
	}
	evidence = gather_evidence(cli, needs);
	if (cli->from && !node_module(evidence.node, module) && cli->operands.len &&
	    !kernel_module(&evidence.node->installed, module))
		die(EXIT_UNDECIDED, "the snapshot has no record of %s", module);
	if (!text_is(module, "nvidia_peermem"))
		evidence.peer_module = module;
	forecast = load_predict(evidence.node, &evidence.node->installed, module);
	diagnosis = diagnose_loading(&evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_peermem(report, evidence.node);
		json_add_forecast(report, &forecast);
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_peermem(evidence.node, diagnosis, with_clients ? NULL : module);
	}
	status = exit_status(cli, diagnosis);
	if (!status && !peer_client_is_settled(evidence.node, evidence.peer_module))
		return EXIT_UNDECIDED;
	return status;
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
	.operands = "[MODULE]",
	.summary = "explain why a peer-memory client or gdr.ko is not loaded",
	.description = "Reads the module's file, the modules it depends on, and the modprobe "
		       "configuration. Shows what prevents the module from loading, and how to fix "
		       "it. Does not load any module. The default MODULE is nvidia-peermem.",
	.example = "gdrctl peermem why",
	.options = { strict_option, report_options, passive_options },
	.max_operands = 1,
	.run = run_why,
};
