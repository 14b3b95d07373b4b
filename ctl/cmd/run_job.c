// SPDX-License-Identifier: GPL-2.0
#include "cmd/run_job.h"

#include <errno.h>
#include <unistd.h>

#include "collect/jobs/watcher.h"
#include "parse/log/tables.h"
#include "sys/relay.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

/* A level that is already set stays, unless it is one of those that images and scripts set for
 * quiet. */
static void switch_logging_on(void)
{
	strings variables = log_variables();

	list_each(variable, &variables) {
		const char *name = text_copy(variable, strcspn(variable, "=")), *old = getenv(name);

		if (!old || !*old ||
		    text_matches(text_lower(old), "none version warn warning error fatal"))
			setenv(name, variable + strlen(name) + 1, 1);
	}
}

static char *stream_room(void *stream)
{
	return log_stream_room(stream);
}

static void stream_take(void *stream, size_t len)
{
	log_stream_take(stream, len);
}

int run_job(const struct invocation *cli, struct log_reader *reader, struct evidence *evidence)
{
	/* With --json the command's output goes to standard error, so that ours stays JSON. */
	struct relay relay = {
		.program = &cli->operands,
		.outputs = { { cli->json ? STDERR_FILENO : STDOUT_FILENO,
			       log_stream_open(reader, "stdout") },
			     { STDERR_FILENO, log_stream_open(reader, "stderr") } },
		.piece_bytes = LOG_PIECE_MAX,
		.room = stream_room,
		.take = stream_take,
	};
	struct job_watcher watcher;
	int status;
	pid_t pid;

	switch_logging_on();
	pid = relay_start(&relay);
	if (pid < 0)
		die(pid == -ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "cannot run %s: %s",
		    cli->operands.at[0], strerror(-pid));
	job_watcher_start(&watcher, evidence->node, pid);
	status = relay_wait(&relay);
	evidence->jobs = job_watcher_stop(&watcher);
	log_stream_close(relay.outputs[0].data);
	log_stream_close(relay.outputs[1].data);
	return status;
}
