/* SPDX-License-Identifier: GPL-2.0 */
/* Lists a command's processes again and again while it runs, and keeps the fullest listing. */
#ifndef COLLECT_JOBS_WATCHER_H
#define COLLECT_JOBS_WATCHER_H

#include <sys/types.h>

#include "collect/jobs/listing.h"

/* A child process does the work, so that a driver that hangs cannot hold up the command's output.
 */
struct job_watcher {
	const struct node *node;
	int job; /* the command's pid */
	int file; /* where the child keeps the listing */
	pid_t pid;
};

void job_watcher_start(struct job_watcher *watcher, const struct node *node, int job);
/* NULL if no listing was made. */
struct job_listing *job_watcher_stop(struct job_watcher *watcher);

#endif
