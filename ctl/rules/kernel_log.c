// SPDX-License-Identifier: GPL-2.0
/* What the kernel log says happened. */
#include "rules/rule.h"

/* The log has no end, so an old line must not keep a mended node in alarm: it only informs. */
static void report_log(struct rule_context *ctx, enum log_kind kind)
{
	list_each(line, &ctx->node->host.log[kind])
		finding_evidence(report(ctx, SEV_INFO, NULL), "%s", line);
}

static void check_nic_log(struct rule_context *ctx)
{
	bool spark = false;

	list_each(gpu, &ctx->node->gpus)
		spark |= !!gpu_has(gpu, GPU_NICS_LOG_LOW_POWER);
	if (!spark)
		report_log(ctx, LOG_NIC_POWER);
	report_log(ctx, LOG_NIC_HEAT);
	report_log(ctx, LOG_NIC_FIRMWARE);
	if (ctx->found[SEV_INFO])
		ctx->found[SEV_INFO]->advice = "Check the card's power and cooling, and measure it "
					       "with gdrctl test --bandwidth.";
}

static void check_job_log(struct rule_context *ctx)
{
	report_log(ctx, LOG_PEERMEM_CONTEXT);
	report_log(ctx, LOG_NCCL_CRASH);
}

const struct rule kernel_log_rules[] = {
	{
		.id = "port.kernel-log",
		.summary = "a NIC has complained of power, heat or its firmware since boot",
		.check = check_nic_log,
		.method = "Lines of the kernel log, where it is readable. DGX Spark's line about "
			  "slot power is normal and left out.",
		.ignorable = "When the line is old and the rate is right.",
	},
	{
		.id = "peermem.kernel-log",
		.summary = "peermem or NCCL has met an error since boot",
		.scope = SCOPE_PROCESS,
		.check = check_job_log,
		.method = "Lines of the kernel log about an invalid peermem context or a crash in "
			  "libnccl.",
		.ignorable = "When the job that caused it is known.",
	},
	{ 0 },
};
