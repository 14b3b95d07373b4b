/* SPDX-License-Identifier: GPL-2.0 */
/* Timed storage I/O, by threads that each keep one request in flight. */
#ifndef GDS_BENCH_H
#define GDS_BENCH_H

#include "gds/job.h"

struct gds_workload {
	struct gds_job job; /* has one file that the threads divide, or one file for each thread */
	int64_t threads;
	int64_t duration_ns; /* 0 for one pass over the data */
	bool write, random, verify;
	const char *cpus; /* where the threads run; NULL for anywhere */
};

/* Adds a result for each of the @count transfers. It works in a child process. */
void gds_bench(const struct gds_workload *workload, const enum gds_transfer *transfers,
	       size_t count, struct gds_run *run);

#endif
