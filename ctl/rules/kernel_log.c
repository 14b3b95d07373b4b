// SPDX-License-Identifier: GPL-2.0
/* Findings from known messages in the kernel log. */
#include "rules/rule.h"

/* Of each signature's lines, this many of the newest are shown. */
#define SHOWN_MAX 4
#define WHEN_A_WARNING                                                                             \
	" A serious error is a warning for an hour after it was logged, unless it is about a NIC " \
	"that is no rail."

static bool is_normal_here(const struct node *node, const struct kernel_signature *signature)
{
	list_each(gpu, &node->gpus)
		if (gpu_has(gpu, signature->normal_with))
			return true;
	return false;
}

static struct finding *earlier_alarm(const struct rule_context *ctx, const char *id)
{
	list_each(f, ctx->earlier)
		if (id && text_is(f->id, id) && f->severity >= SEV_WARN)
			return f;
	return NULL;
}

/* The GPU or RDMA NIC that the line names; NULL for any other. */
static const struct pci_dev *device_in(const struct node *node, const char *line)
{
	list_each(dev, &node->pci)
		if ((dev->role == ROLE_GPU || dev->role == ROLE_NIC) && log_line_names(line, dev))
			return dev;
	return NULL;
}

/* Whether the line is about a NIC whose ports are all known not to be rails. */
static bool is_about_other_nic(const struct node *node, const char *line)
{
	const struct pci_dev *dev = device_in(node, line);
	bool has_port = false;

	list_each(port, &node->ports) {
		if (!dev || rdma_position(port->dev) != dev)
			continue;
		if (port->role == PORT_ROLE_RAIL || port->role == PORT_ROLE_REPRESENTOR)
			return false;
		has_port = true;
	}
	return has_port;
}

/* The command's own transfers would show an IOMMU fault again, so an earlier one is only info. */
static enum severity severity_of(const struct rule_context *ctx, size_t index)
{
	const struct kernel_signature *signature = &kernel_signatures[index];

	if (!signature->alarming || !strings_have(&ctx->node->host.log_recent, signature->key) ||
	    (index == LOG_IOMMU_FAULT && ctx->results->len))
		return SEV_INFO;
	list_each(line, &ctx->node->host.log[index])
		if (!is_about_other_nic(ctx->node, line))
			return SEV_WARN;
	return SEV_INFO;
}

static void report_lines(struct rule_context *ctx, size_t index)
{
	const struct kernel_signature *signature = &kernel_signatures[index];
	struct finding *f = earlier_alarm(ctx, signature->evidence_for);
	const strings *lines = &ctx->node->host.log[index];

	if (!f) {
		f = report(ctx, severity_of(ctx, index), NULL);
		if (f->severity == SEV_WARN && !f->evidence.len)
			f->summary = fmt("the kernel log says that %s", signature->cause);
		list_each(line, lines)
			if (device_in(ctx->node, line))
				finding_subject(f, device_in(ctx->node, line)->bdf);
		if (signature->fix && !text_has(f->advice, signature->fix))
			f->advice = f->advice ? fmt("%s %s", f->advice, signature->fix) :
						signature->fix;
	}
	for (size_t n = 1; n <= MIN(lines->len, SHOWN_MAX); n++)
		finding_evidence(f, "%s: %s", signature->cause, lines->at[lines->len - n]);
}

static void check_log(struct rule_context *ctx)
{
	for (size_t i = 0; i < nr_kernel_signatures; i++)
		if (ctx->node->host.log[i].len &&
		    text_is(kernel_signatures[i].finding, ctx->rule->id) &&
		    !is_normal_here(ctx->node, &kernel_signatures[i]))
			report_lines(ctx, i);
}

const struct rule kernel_log_rules[] = {
	{
		.id = "port.kernel-log",
		.summary = "a NIC's driver has logged a problem since boot",
		.affects = AFFECTS_RDMA,
		.check = check_log,
		.method = "The kernel log, if readable, has an error from an RDMA driver, such as "
			  "about firmware, memory keys, power or heat. DGX Spark's message about "
			  "slot power is normal, and is not reported." WHEN_A_WARNING,
		.ignorable = "When the message is old and the bandwidth is as expected.",
	},
	{
		.id = "gpu.kernel-log",
		.summary = "a GPU's driver has logged a problem since boot",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_log,
		.method = "The kernel log, if readable, has an error from a GPU's driver, such as "
			  "a refusal to map memory for a NIC." WHEN_A_WARNING,
		.ignorable = "When the message is old, or has nothing to do with RDMA.",
	},
	{
		.id = "pcie.kernel-log",
		.summary = "the kernel has logged a PCIe error on the path to a GPU or NIC",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_log,
		.method = "The kernel log, if readable, has an AER message that names a GPU, a NIC "
			  "or a bridge above one." WHEN_A_WARNING,
		.ignorable = "When a device was being reset, or there are only a few corrected "
			     "errors.",
	},
	{
		.id = "iommu.kernel-log",
		.summary = "the IOMMU has refused a DMA of a NIC or a GPU since boot",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_log,
		.method = "The kernel log, if readable, has an IOMMU fault that names a GPU or a "
			  "NIC." WHEN_A_WARNING,
		.ignorable = "When gdrctl test passes, and the job that caused it is known.",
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
