/* SPDX-License-Identifier: GPL-2.0 */
/* A subscription to gdr.ko's trace, with probes on every client that we know. */
#ifndef TRACE_TRACER_H
#define TRACE_TRACER_H

#include "model/node.h"
#include "model/trace.h"

#define TRACED_CLIENTS_MAX 32

struct tracer {
	int fd;
	size_t record_bytes;
	const struct node *node;
	struct traced_client clients[TRACED_CLIENTS_MAX];
	size_t nr_traced; /* modules in @clients */
	size_t nr_clients; /* peer-memory clients that those modules have registered */
	bool sees_invalidation; /* the RDMA core's invalidation callback is probed */
};

/* Gives NULL, or why nothing can be traced. */
const char *tracer_open(struct tracer *tracer, const struct node *node);
/* Probes a callback given as "acquire=module:function". Returns NULL, or an error message. */
const char *tracer_name_callback(struct tracer *tracer, const char *text);
/* Waits up to @timeout_ms for a call. */
bool tracer_next(struct tracer *tracer, struct call *call, int timeout_ms);
/* The number of calls that the probes have missed since the trace began. */
int64_t tracer_missed(const struct tracer *tracer);
/* NULL if that module's callbacks are not probed. */
const struct traced_client *tracer_client(const struct tracer *tracer, const char *module);
void tracer_close(struct tracer *tracer);

#endif
