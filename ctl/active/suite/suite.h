/* SPDX-License-Identifier: GPL-2.0 */
/* Runs each case of a conformance suite under the watchdog, and judges it. */
#ifndef ACTIVE_SUITE_SUITE_H
#define ACTIVE_SUITE_SUITE_H

#include "active/tracing.h"
#include "mem/buffer.h"
#include "model/conformance.h"

struct suite_options {
	enum memory method; /* MEMORY_PEERMEM or MEMORY_DMABUF */
	strings cases; /* empty for all */
	int64_t timeout_s;
	bool force; /* use a busy GPU too */
	bool exhaust; /* run the cases that can disturb other jobs */
	bool invalidating; /* the client promises to invalidate a region whose memory is freed */
	const struct memory_source *source; /* NULL for the GPU's own runtime */
	const struct rdma_port *port; /* NULL for the GPU's nearest */
	/* For peermem. Returns NULL on success, or why tracing cannot start. */
	const char *(*start_tracer)(struct tracer *tracer, const struct node *node);
};

/* Uses the first of @gpus that can be used. With a source, @gpus may be empty. */
struct conformance suite_run(const struct node *node, const routes *gpus,
			     const struct suite_options *options);

#endif
