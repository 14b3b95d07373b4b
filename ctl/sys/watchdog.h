/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs jobs in a child process, so that a driver which hangs or crashes costs one job and not
 * the report.
 */
#ifndef SYS_WATCHDOG_H
#define SYS_WATCHDOG_H

#include <stddef.h>
#include <stdint.h>

enum loss_cause {
	LOSS_HUNG,
	LOSS_CRASHED,
	/* The rest are no driver's doing. */
	LOSS_KILLED, /* by SIGKILL, as from a cgroup that is out of memory */
	LOSS_OUT_OF_MEMORY,
	LOSS_NOT_STARTED,
};

/* Why a job did not finish. */
struct loss {
	enum loss_cause cause;
	int err; /* may be 0 */
	const char *text;
};

struct watched_jobs {
	size_t count;
	size_t state_bytes; /* each job's zeroed state, which both processes see */
	int64_t timeout_ns; /* how long a job's state may stay unchanged */
	void (*run)(size_t job, void *state, void *data);
	/* In the parent: the child ended during this job. */
	void (*lost)(void *state, struct loss loss);
	void *data;
};

/* Returns the jobs' states, as an array in the pool. */
void *watchdog_run(const struct watched_jobs *jobs);

#endif
