/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each conformance case under the watchdog, and judges it by its result and its trace. */
#ifndef ACTIVE_PEERMEM_TEST_H
#define ACTIVE_PEERMEM_TEST_H

#include "active/tracing.h"
#include "model/conformance.h"

struct peermem_test_options {
	strings cases; /* empty for all */
	int64_t timeout_s;
	bool force; /* use a busy GPU too */
	bool exhaust; /* run the cases that can disturb other jobs */
	bool invalidating; /* the client promises to invalidate a region whose memory is freed */
	const struct route *gpu; /* NULL for the first that can be used */
	const struct rdma_port *port; /* NULL for that GPU's nearest */
	/* Returns NULL on success, or why tracing cannot start. */
	const char *(*start_tracer)(struct tracer *tracer, const struct node *node);
};

/* @gpus is not empty. */
struct conformance peermem_test(const struct node *node, const routes *gpus,
				const struct peermem_test_options *options);

#endif
