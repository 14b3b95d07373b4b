/* SPDX-License-Identifier: GPL-2.0 */
/* Puts together a line of a job's log with the nodes at its two ends. */
#ifndef ANALYSIS_JOB_SCENE_H
#define ANALYSIS_JOB_SCENE_H

#include "model/finding.h"
#include "model/log/job.h"
#include "model/route.h"

/* A node that ran the job, and what gdrctl status finds on it. */
struct job_node {
	const struct node *node;
	routes routes;
	const struct diagnosis *diagnosis;
	bool is_default; /* it stands for any host that has no node of its own */
	bool for_unnamed; /* it stands for the lines that name no host */
	bool other_process; /* its limits and settings are gdrctl's own, and not the job's */
};

typedef LIST(const struct job_node) job_nodes;

/* Any pointer may be NULL. */
struct job_end {
	const struct log_host *host;
	const char *name;
	const struct job_node *facts;
	const struct rdma_port *port;
};

struct scene {
	const struct job_log *log;
	const struct log_program *program; /* never NULL */
	struct log_detail detail;
	struct job_end here, peer;
};

/* @event may be NULL, for a host without an error. */
struct scene scene_find(const struct job_log *log, const job_nodes *nodes,
			const struct log_host *host, const struct log_event *event);
/* Whether some host of the log has the node's name. */
bool log_names_node(const struct job_log *log, const struct node *node);
/* Whether the node is at either end of an error, or did not use GPUDirect. */
bool log_concerns_node(const struct job_log *log, const struct node *node);
enum answer scene_is_roce(const struct scene *scene);
/* The value of a setting of NCCL's, from the log or else from the job's node; NULL if neither has
 * it. */
const char *scene_setting(const struct scene *scene, const char *name);
/* Whether the host's list has ports of this kind: "/IB" or "/RoCE". */
bool ports_have_link(const strings *ports, const char *link);

#endif
