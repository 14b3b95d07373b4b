// SPDX-License-Identifier: GPL-2.0
#include "model/jobs.h"

const char *qp_state_name(enum qp_state state)
{
	static const char *const names[] = { "RESET", "INIT", "RTR", "RTS",
					     "SQD",   "SQE",  "ERR", "unknown" };

	return names[state];
}

const char *region_memory_name(enum region_memory memory)
{
	static const char *const names[] = { "host", "gpu", "unknown" };

	return names[memory];
}

size_t job_port_qps(const struct job_port *port)
{
	size_t sum = 0;

	for (enum qp_state state = 0; state < NR_QP_STATES; state++)
		sum += port->qps[state];
	return sum;
}

size_t job_port_failed_qps(const struct job_port *port)
{
	return port->qps[QP_SQE] + port->qps[QP_ERR];
}

enum answer job_gpudirect(const struct rdma_job *job)
{
	if (job->regions[REGION_GPU])
		return ANSWER_YES;
	return job->regions[REGION_HOST] && !job->regions[REGION_UNKNOWN] ? ANSWER_NO :
									    ANSWER_UNKNOWN;
}

const char *job_name(const struct rdma_job *job)
{
	return fmt("%s (%d)", *job->command ? job->command : "process", job->pid);
}
