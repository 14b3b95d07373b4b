/* SPDX-License-Identifier: GPL-2.0 */
/* Why a transfer failed, as far as the node's facts can confirm it. */
#ifndef ANALYSIS_CAUSE_H
#define ANALYSIS_CAUSE_H

#include "model/result.h"

/* With a lower RLIMIT_MEMLOCK, a job may be unable to register its buffers. */
#define MEMLOCK_AMPLE_BYTES ((int64_t)4 << 30)

struct cuda_error {
	unsigned int result;
	bool caused_by_job;
	const char *cause, *fix;
};

/* NULL unless the fault is a CUDA error whose cause is known. */
const struct cuda_error *cuda_error_of(const struct fault *fault);
bool fault_is_memlock(const struct node *node, const struct fault *fault);
/* ENOMEM on a node affected by kexec handover, where RLIMIT_MEMLOCK is not the cause. */
bool fault_is_handover(const struct node *node, const struct fault *fault);
/* The cause is this process's limits or libraries, or another job, and not the node. */
bool fault_is_caused_by_job(const struct node *node, const struct fault *fault);
/* The reason, if a VRF explains why a transfer from @port to itself timed out; else NULL. */
const char *vrf_loopback_cause(const struct node *node, const struct rdma_port *port,
			       const struct fault *fault);
/* Whether the export or the registration of GPU memory was refused. */
bool result_refused(const struct result *result);
/* The exporter refused, on a path where the kernel allows no peer-to-peer DMA. */
bool result_lacks_p2pdma(const struct result *result);
/* The fault's text, then the cause if one is confirmed, then the DMA evidence. */
const char *failure_reason(const struct node *node, const struct result *result);
/* NULL if no cause is confirmed. */
const char *failure_cause(const struct node *node, const struct result *result);
/*
 * Turns the failure of a registration method that the node does not offer into a skip, if the other
 * method works.
 */
void results_skip_unavailable(const results *list);
/* Right data does not show where a dma-buf was, if its driver may move it to system memory. */
void results_skip_unproven(const results *list);
/* Turns the failures that vrf_loopback_cause() explains into skips. */
void results_skip_vrf_loopback(const struct node *node, const results *list);

#endif
