/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs jobs in a child process, so that a driver which hangs or crashes costs one job and not
 * the report.
 */
#ifndef SYS_WATCHDOG_H
#define SYS_WATCHDOG_H

#include <stddef.h>
#include <stdint.h>

/* Why a job was lost, when that is no driver's doing. */
#define LOST_TO_MEMORY "gdrctl ran out of memory; see ulimit -v"

struct watched_jobs {
	size_t count;
	size_t state_bytes; /* each job's zeroed state, which both processes see */
	int64_t timeout_ns; /* how long a job's state may stay unchanged */
	void (*run)(size_t job, void *state, void *data);
	/* In the parent: the child was killed during this job. @err may be 0. */
	void (*lost)(void *state, int err, const char *why);
	void *data;
};

/* Returns the jobs' states, as an array in the pool. */
void *watchdog_run(const struct watched_jobs *jobs);

#endif
