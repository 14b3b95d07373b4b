// SPDX-License-Identifier: GPL-2.0
#include "active/tracing.h"

const char *tracing_subjects(const struct tracer *tracer, const char *if_none)
{
	strings modules = { 0 };

	for (size_t i = 0; i < tracer->nr_traced; i++)
		list_add(&modules, tracer->clients[i].module);
	return modules.len ? strings_join(&modules, ", ") : if_none;
}

strings tracing_omissions(const struct tracer *tracer)
{
	const struct peermem *peermem = &tracer->node->peermem;
	strings names = { 0 };

	list_each(client, &peermem->details)
		if (!tracer_client(tracer, client->module))
			strings_add_once(&names, client->module ? client->module : client->name);
	list_each(module, &peermem->undecided)
		if (!tracer_client(tracer, module))
			list_add(&names, module);
	return names;
}

const char *tracing_explain(const struct tracer *tracer, const struct registration *last,
			    bool complete)
{
	strings omitted = tracing_omissions(tracer);

	if (last && last->refusal)
		return registration_failure(last);
	if (!complete)
		return "the trace missed calls, so the failing step is unknown";
	if (last)
		return last->mapped ? "none of the client's callbacks failed, so the error came "
				      "from the RDMA core or the NIC driver" :
				      "not all of the client's callbacks are traced; name them "
				      "with --callback";
	if (omitted.len)
		return fmt("%s is not traced; name its functions with --callback", omitted.at[0]);
	if (!tracer->nr_traced)
		return "no peer-memory client is registered; run gdrctl peermem why to see why";
	return "the trace shows no call to any peer-memory client: the NIC driver does not use "
	       "them, or it failed before calling one, or kprobes are disabled";
}
