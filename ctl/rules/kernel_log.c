// SPDX-License-Identifier: GPL-2.0
/* Findings from known messages in the kernel log. */
#include "rules/rule.h"

static bool is_normal_here(const struct node *node, const struct log_signature *signature)
{
	list_each(gpu, &node->gpus)
		if (gpu_has(gpu, signature->normal_with))
			return true;
	return false;
}

/* A line stays in the log after its cause is fixed, so these findings are only info. */
static void check_log(struct rule_context *ctx)
{
	for (size_t i = 0; i < nr_kernel_signatures; i++) {
		const struct log_signature *signature = &kernel_signatures[i];

		if (!text_is(signature->finding, ctx->rule->id) ||
		    is_normal_here(ctx->node, signature))
			continue;
		list_each(line, &ctx->node->host.log[i]) {
			struct finding *f = report(ctx, SEV_INFO, NULL);

			finding_evidence(f, "%s: %s", signature->cause, line);
			if (signature->fix && !text_has(f->advice, signature->fix))
				f->advice = f->advice ? fmt("%s %s", f->advice, signature->fix) :
							signature->fix;
		}
	}
}

const struct rule kernel_log_rules[] = {
	{
		.id = "port.kernel-log",
		.summary = "a NIC's driver has logged a problem since boot",
		.check = check_log,

		.method = "The kernel log, if readable, has a known message, as about power, "
			  "temperature or firmware. DGX Spark's message "
			  "about slot power is normal, and is not reported.",
		.ignorable = "When the message is old and the bandwidth is as expected.",
	},
	{
		.id = "peermem.kernel-log",
		.summary = "the kernel has logged a peermem or NCCL error since boot",
		.scope = SCOPE_PROCESS,
		.check = check_log,
		.method = "The kernel log reports an invalid peermem context or a crash in "
			  "libnccl.",
		.ignorable = "When the job that caused it is known.",
	},
	{ 0 },
};
