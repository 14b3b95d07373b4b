/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the processes that use RDMA, from RDMA netlink, gdr.ko and /proc. */
#ifndef COLLECT_JOBS_LISTING_H
#define COLLECT_JOBS_LISTING_H

#include "model/jobs.h"
#include "model/node.h"

struct job_selection {
	int pid; /* only this process and its descendants; 0 for all */
	/* Leaves out the queue pairs, each of which costs the NIC's firmware a command. */
	bool totals_only;
};

/* @node must have been collected from the live system, or the listing is not complete. */
struct job_listing *collect_jobs(const struct node *node, struct job_selection selection);

#endif
