// SPDX-License-Identifier: GPL-2.0
#include "cmd/tracing.h"

static strings clients, callbacks;

const struct option_spec callback_option[] = {
	{ "client", 0, "MODULE",
	  "find the callbacks of this module's client, if gdrctl does not find it by itself; may "
	  "be repeated",
	  .list = &clients },
	{ "callback", 0, "SPEC",
	  "trace a function as a callback. SPEC is NAME=MODULE:FUNCTION, where NAME is acquire, "
	  "get_pages, dma_map, dma_unmap, put_pages, release or revoke for a client, or invalidate "
	  "for the RDMA core; may be repeated",
	  .list = &callbacks },
	{ 0 },
};

strings tracing_modules(void)
{
	strings modules = { 0 };

	list_each(client, &clients)
		list_add(&modules, module_name_of(client));
	return modules;
}

const char *tracing_start(struct tracer *tracer, const struct node *node)
{
	const char *problem = tracer_open(tracer, node);
	strings modules = tracing_modules();

	if (problem)
		return problem;
	list_each(callback, &callbacks) {
		problem = tracer_name_callback(tracer, callback);
		if (problem)
			die(EXIT_USAGE, "--callback %s: %s", callback, problem);
	}
	list_each(module, &modules) {
		if (!node_module(node, module))
			die(EXIT_USAGE, "--client %s: that module is not loaded", module);
		if (!tracer_client(tracer, module))
			die(EXIT_USAGE,
			    "--client %s: found no struct peer_memory_client among that module's "
			    "variables. "
			    "The search needs CONFIG_KALLSYMS_ALL, and addresses in "
			    "/proc/kallsyms. Name the functions with --callback instead.",
			    module);
	}
	return NULL;
}
