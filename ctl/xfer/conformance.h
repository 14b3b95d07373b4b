/* SPDX-License-Identifier: GPL-2.0 */
/* The cases of `gdrctl peermem test`. Each uses verbs and CUDA, in a process of its own. */
#ifndef XFER_CONFORMANCE_H
#define XFER_CONFORMANCE_H

#include "model/conformance.h"

struct case_spec {
	const struct rdma_port *port;
	const struct gid *gid;
	const struct gpu *gpu;
	int64_t timeout_ns;
};

/* Shared with a child process, so it holds no pointer. */
struct case_state {
	int pid;
	bool passed;
	/* when the case ended: after deregistering, before freeing its buffer */
	int64_t settled_ns;
	_Atomic int64_t registrations, verified_bytes;
	struct registration_latency latency[LATENCY_SIZES];
	int64_t largest_bytes;
	struct fault fault;
};

struct case_context;

struct conformance_case {
	const char *name;
	int (*run)(struct case_context *ctx);
	bool vmm, frees, dies, disturbs;
};

/* Ends with an empty entry. */
extern const struct conformance_case conformance_cases[];

void conformance_run(const struct conformance_case *which, const struct case_spec *spec,
		     struct case_state *state);

#endif
