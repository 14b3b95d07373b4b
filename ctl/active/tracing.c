// SPDX-License-Identifier: GPL-2.0
#include "active/tracing.h"

const char *tracing_subjects(const struct tracer *tracer, const char *if_none)
{
	strings modules = { 0 };

	for (size_t i = 0; i < tracer->nr_traced; i++)
		list_add(&modules, tracer->clients[i].module);
	return modules.len ? strings_join(&modules, ", ") : if_none;
}

const char *tracing_explain(const struct tracer *tracer, const struct registration *last,
			    bool complete)
{
	const struct peermem *peermem = &tracer->node->peermem;

	if (last && last->refusal)
		return registration_failure(last);
	if (!complete)
		return "the trace missed calls, so the failing step is unknown";
	if (last)
		return last->mapped ? "none of the client's callbacks failed, so the error came "
				      "from the RDMA core or the NIC driver" :
				      "not all of the client's callbacks are traced; name them "
				      "with --callback";
	list_each(client, &peermem->details)
		if (!tracer_client(tracer, client->module))
			return fmt("%s is not traced; name its functions with --callback",
				   client->module ? client->module : client->name);
	if (!tracer->nr_traced)
		return "no peer-memory client is registered; run gdrctl peermem why to see why";
	return "the trace shows no call to any peer-memory client: the NIC driver does not use "
	       "them, or it failed before calling one, or kprobes are disabled";
}
