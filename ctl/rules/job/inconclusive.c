// SPDX-License-Identifier: GPL-2.0
/* A log that does not say why its job failed, or whether it used GPUDirect. */
#include "rules/job/hosts.h"

#define STATUS_KILLED 137

/* The variables for the programs in the log, or for all if it shows none. */
static strings logging_variables(const struct job_log *log)
{
	strings variables = { 0 };

	list_each(program, &log->programs)
		if (program->logging)
			list_add(&variables, program->logging);
	return variables.len ? variables : log->logging;
}

static void advise_logging(const struct job_log *log, struct finding *f, const char *first)
{
	strings variables = logging_variables(log);
	const char *advice =
		"Start the job with gdrctl why -- COMMAND. Or set this on every host, and keep "
		"both the standard output and the standard error of all ranks:";

	if (log->was_run)
		advice =
			"The libraries' logging was on. Check that NCCL_DEBUG_FILE or the launcher "
			"does not send it elsewhere, and read the logs of the other nodes too.";
	else if (log_network(log) && f->evidence.len)
		advice = "The library's logging was on, and shows no cause. Read what the rank "
			 "that failed first wrote to its standard error.";
	else
		list_add(&f->commands, fmt("export %s", strings_join(&variables, " ")));
	f->advice = first ? fmt("%s %s", first, advice) : advice;
}

/* Whether the job's processes were seen, or the log shows their transport and GPUDirect. */
static bool shows_transport(const struct evidence *evidence)
{
	const struct job_log *log = evidence->log;

	if ((evidence->jobs && evidence->jobs->jobs.len) || log_spans_nodes(log) == ANSWER_NO)
		return true;
	return log_network(log) &&
	       (log_network(log) == log->transport || log_gpudirect(log) == ANSWER_NO ||
		log_all_channels(log).gdrdma);
}

static bool has_finding(const struct rule_context *ctx, enum severity at_least)
{
	list_each(f, ctx->earlier)
		if (f->severity >= at_least || text_is(f->id, OTHER_ERROR))
			return true;
	return false;
}

static void check_log(struct rule_context *ctx)
{
	const struct job_log *log = ctx->evidence->log;
	const char *fix = NULL;
	struct finding *f = NULL;

	list_each(first, &ctx->evidence->first_errors) {
		const struct job_signature *signature = first->event->signature;

		if (has_finding(ctx, SEV_FAIL) ||
		    (signature->weight != LOG_VAGUE && !text_is(signature->finding, INCONCLUSIVE)))
			continue;
		f = report(ctx, SEV_UNKNOWN, first->event->host->name);
		finding_evidence(f, "%s: %s", signature->meaning, quote_event(first->event));
		list_each(later, &first->followers)
			finding_evidence(f, "then: %s", quote_event(later));
		fix = fix ? fix : signature->fix;
	}
	if (!f && log->exit_status && !has_finding(ctx, SEV_FAIL)) {
		f = report(ctx, SEV_UNKNOWN, NULL);
		finding_evidence(f,
				 "the command ended with status %d, and printed no error that "
				 "gdrctl knows",
				 log->exit_status);
		if (log->exit_status == STATUS_KILLED)
			fix = "That status means SIGKILL, which often comes from a lack of memory: "
			      "look in dmesg.";
	}
	if (f) {
		f->summary = "the log shows a failure, but not its cause";
		list_each(warning, ctx->earlier)
			if (warning->severity == SEV_WARN &&
			    !text_is(warning->id, "nccl.log-fallback"))
				finding_evidence(f, "the warning %s may be the cause", warning->id);
	} else if (!has_finding(ctx, SEV_UNKNOWN) && !shows_transport(ctx->evidence)) {
		f = report(ctx, SEV_UNKNOWN, NULL);
		f->summary = "the log has no error that gdrctl knows, and does not show whether "
			     "the job used GPUDirect";
		if (!log->programs.len)
			finding_evidence(f, "%s",
					 log->has_text ?
						 "it has no line of a library that gdrctl knows" :
						 "it is empty");
	}
	if (f)
		advise_logging(log, f, fix);
}

const struct rule inconclusive_log_rules[] = {
	{
		.id = INCONCLUSIVE,
		.summary = "a job's log says too little",
		.scope = SCOPE_PROCESS,
		.check = check_log,
		.method = "The log says only that the job failed, or has neither an error nor the "
			  "lines that show the transport.",
		.ignorable = "When the job does not use the network.",
	},
	{ 0 },
};
