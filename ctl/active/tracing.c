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
		return "the trace missed calls, so the step is not known";
	if (last)
		return last->mapped ? "no callback of the client refused, so the RDMA core or the "
				      "NIC's driver did" :
				      "not all of the client's callbacks are traced; name them "
				      "with --callback";
	list_each(client, &peermem->details)
		if (!tracer_client(tracer, client->module))
			return fmt("%s is not traced; name its functions with --callback",
				   client->module ? client->module : client->name);
	if (!tracer->nr_traced)
		return "no client: none is registered; gdrctl peermem why says why";
	return "no client was seen to be asked: this NIC's driver does not use them or failed "
	       "before that, or kprobes are switched off";
}
