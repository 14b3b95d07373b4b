/* SPDX-License-Identifier: GPL-2.0 */
/* What a process's files in /proc say about its memory and its job. */
#ifndef PARSE_PROCESS_H
#define PARSE_PROCESS_H

#include "model/jobs.h"

struct memory_range {
	uint64_t start, end;
	enum region_memory memory;
};

typedef LIST(struct memory_range) memory_ranges;

/* Takes the next line of /proc/PID/maps. */
void maps_take_line(memory_ranges *maps, const char *line);
/* Adds @regions, which it sorts, to the job's totals. @maps says which memory each is in. */
void job_count_regions(struct rdma_job *job, const memory_ranges *maps, memory_ranges *regions);
/* Finds the Slurm job and the container in the text of /proc/PID/cgroup. */
void job_parse_cgroup(struct rdma_job *job, const char *text);
/* Whether a launcher's variables, each as NAME=VALUE, show a job on several nodes. */
bool environment_spans_nodes(const strings *entries);

#endif
