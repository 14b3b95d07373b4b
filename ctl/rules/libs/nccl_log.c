// SPDX-License-Identifier: GPL-2.0
/* What a job's NCCL log shows. */
#include "rules/rule.h"

static void check_log(struct rule_context *ctx)
{
	const struct nccl_log *log = ctx->evidence->nccl_log;
	struct finding *f;

	if (log && (text_is(log->network, "Socket") || log->socket_channels)) {
		f = report(ctx, SEV_WARN, NULL);
		f->summary = "the logged job ran over sockets";
		finding_evidence(f, "%s",
				 log->cause ?
					 log->cause :
					 "the log gives no reason; check the job's NCCL settings");
		if (log->socket_hosts.len)
			finding_evidence(f, "hosts that used sockets: %s",
					 strings_brief(&log->socket_hosts, 8));
	} else if (log && !log->gdr_channels && (log->rdma_channels || log->gdr_disabled.len)) {
		f = report(ctx, SEV_WARN, NULL);
		f->summary = "the logged job used RDMA, but through host memory";
		list_each(text, &log->gdr_disabled)
			finding_evidence(f, "GPU Direct RDMA Disabled for %s", text);
		if (log->rdma_channels)
			finding_evidence(f, "%s without GDRDMA",
					 text_count(log->rdma_channels, "channel"));
	} else {
		return;
	}
	f->advice = "Run this on the job's node and inside its container, or add --pid while the "
		    "job is running:";
	finding_command(f, "gdrctl nccl");
}

const struct rule nccl_log_rules[] = {
	{
		.id = "nccl.log-fallback",
		.summary = "a logged job did not use GPUDirect RDMA",
		.scope = SCOPE_PROCESS,
		.check = check_log,
		.method = "gdrctl reads the network and channel lines of an NCCL_DEBUG=INFO log. "
			  "Only a channel marked GDRDMA shows that GPUDirect was used.",
		.ignorable = "When the job ran on one node, or its GPUs have no NIC under their "
			     "switch.",
	},
	{ 0 },
};
