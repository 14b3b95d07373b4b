// SPDX-License-Identifier: GPL-2.0
#include "analysis/libs/nccl.h"

#include <errno.h>

#include "cmd/common.h"
#include "cmd/nccl_suggest.h"
#include "parse/nccl.h"
#include "render/json/json.h"
#include "render/nccl.h"
#include "render/text.h"
#include "sys/fs.h"

static const char *log_file, *output;
static bool suggest;

static const struct option_spec options[] = {
	{ "log", 0, "FILE",
	  "show what a job actually used, from its NCCL_DEBUG=INFO log; - reads standard input",
	  .text = &log_file },
	{ "suggest", .help = "print a suggested nccl.conf for this node", .flag = &suggest },
	{ "output", 'o', "FILE", "with --suggest, write to FILE; the old file is saved as FILE.bak",
	  .text = &output },
	{ 0 },
};

static void parse_line(char *line, void *data)
{
	nccl_log_take(data, line);
}

static int read_log(const struct invocation *cli)
{
	FILE *file = stream_open(log_file);
	struct nccl_log log = { 0 };
	struct evidence evidence = { .node = pool_new(struct node), .nccl_log = &log };
	int ret = file ? stream_each_line(file, parse_line, &log) : -errno;
	struct diagnosis *diagnosis;

	if (ret == -EFBIG)
		die(EXIT_USAGE,
		    "%s has over 256 MiB or two million lines; filter it with grep NCCL first",
		    log_file);
	if (ret)
		die(EXIT_USAGE, "%s", why_unreadable(log_file, ret));
	if (!log.nr_lines)
		die(EXIT_USAGE,
		    "%s has no NCCL lines; run the job with NCCL_DEBUG=INFO, and save its output "
		    "as UTF-8",
		    log_file);
	read_silences(cli, &evidence);
	diagnosis = diagnose_transfers(&evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_nccl_log(report, &log);
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_nccl_log(&log);
		print_findings(stdout, diagnosis, true);
	}
	return exit_status(cli, diagnosis);
}

static int run(const struct invocation *cli)
{
	struct diagnosis *diagnosis;
	struct evidence evidence;
	struct nccl_plan *plan;

	if (log_file && suggest)
		die(EXIT_USAGE, "--log and --suggest cannot be used together");
	if (output && !suggest)
		die(EXIT_USAGE, "-o needs --suggest");
	if (log_file)
		return read_log(cli);
	if (suggest)
		return suggest_nccl_conf(cli, output);
	evidence = gather_evidence(cli, NO_NEEDS);
	plan = nccl_predict(evidence.node, &evidence.routes);
	diagnosis = diagnose(&evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_diagnosis(report, evidence.node, diagnosis);
		json_add_nccl_plan(report, evidence.node, plan);
		json_print(report);
	} else {
		print_nccl_plan(evidence.node, plan, diagnosis, cli->verbose);
	}
	return exit_status(cli, diagnosis) || plan->transport != TRANSPORT_UNKNOWN ?
		       exit_status(cli, diagnosis) :
		       EXIT_UNDECIDED;
}

const struct command nccl_command = {
	.name = "nccl",
	.summary = "predict what NCCL will do on this node, and show the settings responsible",
	.description =
		"Predicts, without running a job, whether NCCL will use IB or sockets, and which "
		"ports and GIDs. For each GPU, shows which NIC NCCL will use and whether it will "
		"try GPUDirect. Each prediction names the setting that causes it.",
	.example = "gdrctl nccl --nccl-version 2.27.5",
	.options = { options, job_options, verbose_option, strict_option, report_options,
		     passive_options },
	.run = run,
};
