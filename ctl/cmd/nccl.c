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
	  "tell what an NCCL_DEBUG=INFO log says really happened; - is standard input",
	  .text = &log_file },
	{ "suggest", .help = "print an nccl.conf that is right for this node", .flag = &suggest },
	{ "output", 'o', "FILE", "with --suggest, write there; the old file becomes FILE.bak",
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
		die(EXIT_USAGE, "%s has over 256 MiB or two million lines; grep NCCL out of it",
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
		die(EXIT_USAGE, "--log and --suggest exclude each other");
	if (output && !suggest)
		die(EXIT_USAGE, "-o only goes with --suggest");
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
	.summary = "what NCCL will do on this node, and which setting makes it so",
	.description = "Predicts, with no job running, whether NCCL will use IB or sockets, which "
		       "ports and GIDs, and for each GPU its NIC and whether it will try "
		       "GPUDirect. Each answer names the setting behind it.",
	.example = "gdrctl nccl --nccl-version 2.27.5",
	.options = { options, job_options, verbose_option, strict_option, report_options,
		     passive_options },
	.run = run,
};
