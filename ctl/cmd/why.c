// SPDX-License-Identifier: GPL-2.0
#include "cmd/why.h"

#include <errno.h>
#include <unistd.h>

#include "cmd/common.h"
#include "cmd/job_nodes.h"
#include "cmd/run_job.h"
#include "render/jobs.h"
#include "render/json/json.h"
#include "render/log.h"
#include "render/text.h"
#include "util/hostlist.h"

static struct log_reader *new_reader(void)
{
	struct log_reader *reader = log_reader_new();

	if (!reader)
		die(EXIT_UNDECIDED,
		    "a log signature is too short to be searched for; please report this");
	return reader;
}

static void read_log(struct log_reader *reader, const char *path)
{
	FILE *file = stream_open(path);
	struct log_stream *stream;
	struct stat st;
	ssize_t len;

	if (!file)
		die(EXIT_USAGE, "%s", why_unreadable(path, -errno));
	if (!fstat(fileno(file), &st) && S_ISDIR(st.st_mode))
		die(EXIT_USAGE, "%s is a folder; name the logs in it, as in %s/*", path, path);
	if (file != stdin && !fstat(fileno(file), &st) &&
	    (S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode)) && !text_is(path, "/dev/null"))
		die(EXIT_USAGE, "%s is a device, not a log", path);
	stream = log_stream_open(reader, text_is(path, "-") ? "stdin" : path);
	while ((len = read(fileno(file), log_stream_room(stream), LOG_PIECE_MAX)) > 0)
		log_stream_take(stream, len);
	if (len < 0)
		die(EXIT_USAGE, "%s", why_unreadable(path, -errno));
	log_stream_close(stream);
	if (file != stdin)
		fclose(file);
}

static bool has_other_error(const struct diagnosis *diagnosis)
{
	list_each(f, &diagnosis->findings)
		if (text_is(f->id, OTHER_ERROR))
			return true;
	return false;
}

/* @watched has this node and the job's processes, if gdrctl ran the job; or else it is NULL. */
static int explain(const struct invocation *cli, const struct job_log *log,
		   const struct evidence *watched)
{
	struct evidence evidence = watched ? *watched :
					     (struct evidence){ .node = pool_new(struct node) };
	struct diagnosis *diagnosis;
	strings nodes = { 0 };
	int status;

	evidence.log = log;
	evidence.first_errors = log_first_errors(log);
	evidence.job_nodes = job_nodes_find(cli, log);
	if (!watched)
		read_silences(cli, &evidence);
	list_each(facts, &evidence.job_nodes)
		list_add(&nodes, known(facts->node->system.hostname) ?
					 facts->node->system.hostname.text :
					 "a node without a name");
	diagnosis = diagnose_for(ASK_LOG | ASK_JOBS, &evidence);
	if (cli->json) {
		json_t *report = json_report();

		json_add_log(report, log, &nodes);
		if (evidence.jobs)
			json_add_jobs(report, evidence.jobs);
		if (log->was_run)
			json_object_set_new(report, "command_status",
					    json_integer(log->exit_status));
		json_add_findings(report, diagnosis);
		json_print(report);
	} else {
		print_log(log, &nodes, cli->verbose);
		if (evidence.jobs && evidence.jobs->jobs.len)
			print_jobs(evidence.jobs);
		print_findings(stdout, diagnosis, cli->verbose);
		if (!diagnosis->findings.len && !diagnosis->silenced.len)
			puts("gdrctl found no problem in the log.");
	}
	status = job_exit_status(cli, diagnosis);
	/* A job that failed is no pass, even if the network was not the cause. */
	return status || !has_other_error(diagnosis) ? status : EXIT_UNDECIDED;
}

int explain_logs(const struct invocation *cli, const strings *paths, bool needs_lines)
{
	struct log_reader *reader = new_reader();
	const struct job_log *log;

	list_each(path, paths) {
		if (text_is(path, "-") && text_is(cli->from, "-"))
			die(EXIT_USAGE,
			    "the log and the snapshot cannot both come from standard input");
		read_log(reader, path);
	}
	log = log_reader_finish(reader);
	if (!log)
		die(EXIT_USAGE,
		    "the logs name more than %d hosts, which exceeds the limits in gdrctl(1)",
		    HOSTS_MAX);
	if (needs_lines && !log->programs.len && !log->events.len)
		die(EXIT_USAGE, "%s has no NCCL lines; run the job with NCCL_DEBUG=INFO",
		    paths->at[0]);
	return explain(cli, log, NULL);
}

static int explain_command(const struct invocation *cli)
{
	struct log_reader *reader = new_reader();
	struct evidence watched;
	struct job_log *log;
	int status;

	if (cli->nr_after_dashes < cli->operands.len)
		die(EXIT_USAGE, "why takes either files or -- COMMAND, not both");
	if (cli->sysroot || cli->from)
		die(EXIT_USAGE,
		    "-- COMMAND runs on this node, so it cannot be used with --sysroot or --from");
	watched = gather_evidence(cli, (struct needs){ .host_memory_only = true });
	status = run_job(cli, reader, &watched);
	log = log_reader_finish(reader);
	/* Standard output is the command's own. */
	if (!cli->json)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (log) {
		log->was_run = true;
		log->exit_status = status;
		if (!cli->json)
			printf("\ngdrctl why: %s ended with status %d\n",
			       text_safe(cli->operands.at[0]), status);
		explain(cli, log, &watched);
	}
	/* The command's status counts, even if nobody reads our output any more. */
	fflush(stdout);
	clearerr(stdout);
	return status;
}

static int run(const struct invocation *cli)
{
	const char *standard_input = "-";

	if (cli->nr_after_dashes)
		return explain_command(cli);
	if (!cli->operands.len && isatty(STDIN_FILENO))
		die(EXIT_USAGE, "why needs a job's log: gdrctl why FILE, or gdrctl why -- COMMAND "
				"to run the job");
	return explain_logs(cli,
			    cli->operands.len ? &cli->operands : &(strings){ &standard_input, 1 },
			    false);
}

static const struct option_spec options[] = {
	{ "verbose", 'v', .help = "show every cause, and the settings and warnings in the log",
	  .common = COMMON_VERBOSE },
	{ "sysroot", .value_name = "DIR",
	  .help = "the job's node is the copy of /sys and /proc in DIR; / means this node",
	  .common = COMMON_SYSROOT },
	{ "from", 0, "PATH",
	  "a snapshot of the job's node, or a folder of snapshots that are matched by host name",
	  .common = COMMON_FROM },
	{ 0 },
};

const struct command why_command = {
	.name = "why",
	.operands = "[FILE... | -- COMMAND [ARGUMENT...]]",
	.summary = "explain from its logs why a job failed, or did not use GPUDirect",
	.description = "Finds the first error among all hosts in the logs of NCCL, RCCL, UCX, "
		       "NIXL, NVSHMEM, Mooncake, MoRI, libfabric, libibverbs, perftest and the "
		       "kernel. Lists its likely causes, and checks them against the nodes' facts. "
		       "Without FILE, reads standard input. With COMMAND, runs that with the "
		       "libraries' logging on, and exits with its status.",
	.example = "gdrctl why slurm-4242.out",
	.options = { options, strict_option, report_options },
	.max_operands = SIZE_MAX,
	.run = run,
};
