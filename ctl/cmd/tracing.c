// SPDX-License-Identifier: GPL-2.0
#include "cmd/tracing.h"

static strings callbacks;

const struct option_spec callback_option[] = {
	{ "callback", 0, "SPEC",
	  "NAME=MODULE:FUNCTION traces that function as a client's acquire, get_pages, dma_map, "
	  "dma_unmap, put_pages, release or revoke, or as the core's invalidate; may be repeated",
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
