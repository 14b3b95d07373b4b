// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "active/tracing.h"
#include "cmd/follow.h"
#include "cmd/tracing.h"
#include "sys/subprocess.h"
#include "util/units.h"

static int64_t only_pid;
static bool quiet;

static const struct option_spec options[] = {
	{ "pid", 0, "PID", "show only this process's registrations", .number = &only_pid, .min = 1,
	  .max = INT32_MAX },
	{ "summary", .help = "print only the summary", .flag = &quiet },
	{ "verbose", 'v', .help = "show each call to the GPU driver too",
	  .common = COMMON_VERBOSE },
	{ "json", .help = "print one line of JSON for each call, and one for the summary",
	  .common = COMMON_JSON },
	{ 0 },
};

struct trace_run {
	struct tracer tracer;
	struct reg_tracker tracker;
	struct stream_style style;
	/* The probes reported so far. The live tracer may be ahead of the output. */
	struct tracer shown;
};

/* With --json the command's output goes to standard error, so that ours stays JSON. */
static pid_t start_command(const struct invocation *cli, const strings *operands)
{
	pid_t child = subprocess_start(&(struct subprocess){ operands },
				       cli->json ? STDERR_FILENO : STDOUT_FILENO, STDERR_FILENO,
				       SIGTERM);

	if (child < 0)
		die(EXIT_USAGE, "cannot run %s: %s", operands->at[0], strerror(-child));
	return child;
}

static bool is_shown(const struct invocation *cli, const struct call *call,
		     const struct registration *r)
{
	if (quiet)
		return false;
	if (r || call->lost)
		return true;
	return (!only_pid || call->pid == only_pid) &&
	       (cli->verbose || call->kind <= CALL_INVALIDATE);
}

static void show_probes(struct trace_run *session, const struct call *call)
{
	struct tracer *shown = &session->shown;
	const struct traced_client *was = tracer_client(shown, call->module);
	size_t slot = was ? (size_t)(was - shown->clients) : shown->nr_traced;
	struct traced_client now = { .kinds = call->result };

	if (quiet || slot == TRACED_CLIENTS_MAX || now.kinds == (was ? was->kinds : 0))
		return;
	memcpy(now.module, call->module, sizeof(now.module));
	shown->clients[slot] = now;
	shown->nr_traced += !was;
	print_probes(&session->style, call, now.kinds ? &now : NULL);
}

/* Returns false if no call arrived within @timeout_ms. */
static bool process_next_call(const struct invocation *cli, struct trace_run *session,
			      int timeout_ms)
{
	struct tracer *tracer = &session->tracer;
	const struct registration *r;
	struct pool_mark mark;
	struct call call;

	if (!tracer_next(tracer, &call, timeout_ms))
		return false;
	mark = pool_mark();
	session->tracker.nr_clients = tracer->nr_clients;
	r = reg_tracker_take(&session->tracker, &call);
	if (call.kind == CALL_PROBES_CHANGED)
		show_probes(session, &call);
	else if (is_shown(cli, &call, r))
		print_call(&session->style, &call, r);
	pool_release(mark);
	return true;
}

static void print_traced_clients(const struct tracer *tracer)
{
	strings omitted = tracing_omissions(tracer);

	list_each(name, &omitted)
		print_warning("%s%s is not traced: reload it now, or name its functions with "
			      "--callback",
			      name,
			      strings_have(&tracer->node->peermem.undecided, name) ?
				      " may be a client, and" :
				      "");
	print_warning("tracing %s", tracing_subjects(tracer, "whichever client registers next"));
}

/* Returns the command's wait status, or 0 if no command was given. */
static int follow(const struct invocation *cli, struct trace_run *session, const strings *operands)
{
	pid_t child = operands->len ? start_command(cli, operands) : 0;
	bool ended = false;
	int status = 0;
	int64_t end_ns;

	while (!ended && follow_should_continue()) {
		process_next_call(cli, session, FOLLOW_WAIT_MS);
		ended = child && waitpid(child, &status, WNOHANG);
	}
	if (child && !ended) {
		kill(child, SIGTERM);
		while (!waitpid(child, NULL, WNOHANG))
			process_next_call(cli, session, FOLLOW_WAIT_MS);
	}
	/* Drain the recorded calls, with a time limit because a busy node keeps adding more. */
	end_ns = clock_ns() + 5 * NS_PER_S;
	while (process_next_call(cli, session, 0) && clock_ns() < end_ns)
		;
	return status;
}

static int run(const struct invocation *cli)
{
	struct evidence evidence = gather_evidence(
		cli, (struct needs){ .finds_clients = true, .peer_modules = tracing_modules() });
	struct trace_run *session = pool_new(struct trace_run);
	struct trace_totals *totals = &session->tracker.totals;
	const char *problem;
	strings omitted;
	int64_t failures = 0;
	int status;

	require_module(&evidence);
	problem = tracing_start(&session->tracer, evidence.node);
	if (problem)
		die(EXIT_UNDECIDED, "cannot trace: %s", problem);
	session->tracker.only_pid = (int)only_pid;
	session->style = follow_begin(cli, evidence.node);
	session->shown = session->tracer;
	print_traced_clients(&session->tracer);
	status = follow(cli, session, &cli->operands);
	totals->missed = tracer_missed(&session->tracer);
	omitted = tracing_omissions(&session->tracer);
	tracer_close(&session->tracer);
	print_trace_summary(&session->style, totals, session->tracker.open,
			    session->tracker.nr_open);
	if (omitted.len)
		print_warning("these counts may be incomplete, because of %s",
			      strings_join(&omitted, ", "));
	if (status)
		print_warning("%s %s", cli->operands.at[0],
			      WIFEXITED(status) ? fmt("exited with %d", WEXITSTATUS(status)) :
						  fmt("died: %s", strsignal(WTERMSIG(status))));
	for (enum refusal refusal = REFUSAL_NO_CLIENT; refusal < NR_REFUSALS; refusal++)
		failures += totals->refusals[refusal];
	if (status || failures)
		status = EXIT_FAILED;
	else if (totals->missed || totals->lost || (omitted.len && !totals->attempts))
		status = EXIT_UNDECIDED;
	reg_tracker_free(&session->tracker);
	return status;
}

const struct command peermem_trace_command = {
	.name = "peermem trace",
	.operands = "[-- COMMAND [ARGUMENT...]]",
	.summary = "trace the driver callbacks for each registration of GPU memory",
	.description =
		"Traces the peer-memory clients and the GPU driver, and prints every callback on "
		"this node with its result and duration. Stops when COMMAND exits or you press "
		"Ctrl-C, then prints a summary. Needs gdr.ko and CAP_SYS_ADMIN.",
	.example = "sudo gdrctl peermem trace -- ib_write_bw --use_cuda=0",
	.options = { options, callback_option, duration_option },
	.max_operands = SIZE_MAX,
	.run = run,
};
