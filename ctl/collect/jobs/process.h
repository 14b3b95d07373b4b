/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc shows about a job's process. The kernel decides what this user may see. */
#ifndef COLLECT_JOBS_PROCESS_H
#define COLLECT_JOBS_PROCESS_H

#include "model/node.h"
#include "parse/process.h"

/* The process that the thread belongs to; the thread itself if that cannot be read. */
int process_of_thread(int thread);
/* Whether @pid is @ancestor, or one of its descendants. Every process descends from 0. */
bool process_descends_from(int pid, int ancestor);
/* Fills in the command, the Slurm job, the container and the GPUs. */
void process_describe(const struct node *node, struct rdma_job *job);
/* Empty if this user may not read them. No range is GPU memory unless the process has a device
 * open. */
memory_ranges process_maps(int pid);
/* The descendants of @ancestor that hold a GPU, and whose job spans nodes. */
rdma_jobs processes_spanning_nodes(const struct node *node, int ancestor);

#endif
