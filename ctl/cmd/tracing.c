// SPDX-License-Identifier: GPL-2.0
#include "cmd/tracing.h"

static strings callbacks;

const struct option_spec callback_option[] = {
	{ "callback", 0, "SPEC",
	  "trace a function as a callback. SPEC is NAME=MODULE:FUNCTION, where NAME is acquire, "
	  "get_pages, dma_map, dma_unmap, put_pages, release or revoke for a client, or invalidate "
	  "for the RDMA core; may be repeated",
	  .list = &callbacks },
	{ 0 },
};

const char *tracing_start(struct tracer *tracer, const struct node *node)
{
	const char *problem = tracer_open(tracer, node);

	if (problem)
		return problem;
	list_each(callback, &callbacks) {
		problem = tracer_name_callback(tracer, callback);
		if (problem)
			die(EXIT_USAGE, "--callback %s: %s", callback, problem);
	}
	return NULL;
}
