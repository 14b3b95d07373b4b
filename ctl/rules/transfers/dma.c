// SPDX-License-Identifier: GPL-2.0
/* Transfers that failed because of the addresses that the NIC was given. */
#include "analysis/dma.h"

#include "rules/fix.h"
#include "rules/rule.h"

static void report_result(struct rule_context *ctx, const struct result *result)
{
	const struct dma_evidence *dma = &result->fault.dma;
	struct finding *f = report(ctx, SEV_FAIL, result->port->name);
	const char *path = fmt("%s, %s memory", result_path_name(result),
			       memory_name(result->memory));
	const char *seen = gpu_access_text(dma);

	if (result->route)
		finding_subject(f, result->route->gpu->pci->bdf);
	else
		f->affects = AFFECTS_RDMA;
	if (!dma->iommu.kind)
		finding_evidence(f, "%s: %s%s", path, seen,
				 text_starts(f->id, "iommu.") ?
					 "; no fault was logged for this path, but the kernel "
					 "limits how many it logs" :
					 "");
	else if (seen && dma->access != ACCESS_NO_READ)
		finding_evidence(f, "%s: %s; %s", path, seen, iommu_fault_text(&dma->iommu));
	else
		finding_evidence(f, "%s: %s", path, iommu_fault_text(&dma->iommu));
}

/* Reports the failures that have @cause, and returns them. */
static results report_cause(struct rule_context *ctx, enum dma_cause cause)
{
	struct result *run = failed_run_as_result(ctx);
	results found = { 0 };

	list_each(result, ctx->results)
		if (dma_cause_of(ctx->results, result) == cause)
			list_add(&found, result);
	if (run && run->port && dma_cause_of(ctx->results, run) == cause)
		list_add(&found, run);
	list_each(result, &found)
		report_result(ctx, result);
	return found;
}

/* The driver of @owner gave the NIC a physical address, which works only without translation. */
static void advise_raw_address(struct rule_context *ctx, const struct pci_dev *owner,
			       bool translated)
{
	struct finding *f = report(ctx, SEV_FAIL, owner->bdf);
	const char *makers_fix = gpu_makers[gpu_vendor_find(owner->vendor)]->fix_unmapped_bar;
	const char *repair = fmt(
		"The driver of %s did not map its BAR for the NIC, as dma_map_resource() does. %s",
		owner->label ? owner->label : owner->bdf,
		makers_fix ? makers_fix : "Update that driver, or send its maker this output.");

	f->commands = (strings){ 0 };
	f->advice = repair;
	/* Arm platforms are meant to run with the SMMU on. */
	if (!translated || node_boots_passthrough(ctx->node) ||
	    !text_is(ctx->node->system.arch.text, "x86_64"))
		return;
	fix_kernel_parameter(f, ctx->node, "iommu=pt");
	f->advice = fmt("%s There is a workaround. %s", repair, f->advice);
	f->caveat = "That takes a reboot, and lets this system's devices reach all memory.";
}

static void check_unmapped(struct rule_context *ctx)
{
	results found = report_cause(ctx, DMA_UNMAPPED);
	struct finding *f = ctx->found[SEV_FAIL];

	if (f)
		f->advice = "A driver did not map this address for that access, or unmapped it "
			    "while the NIC was using it. That is a bug in the GPU's driver or its "
			    "peer-memory client; for host memory, in the NIC's driver. Update that "
			    "driver, or send its maker this output.";
	list_each(result, &found)
		if (result_has_raw_address(result))
			advise_raw_address(ctx, result->route->gpu->pci,
					   rdma_dev_translated(result->port->dev));
	list_each(mapping, &ctx->evidence->mappings) {
		if (mapping->state != MAPPING_UNREACHABLE)
			continue;
		f = report(ctx, SEV_FAIL, mapping->provider->bdf);
		finding_subject(f, mapping->nic->bdf);
		finding_evidence(f, "%s: %s", mapping_name(mapping), mapping->reason);
		advise_raw_address(ctx, mapping->provider, true);
	}
}

static void check_cause(struct rule_context *ctx, enum dma_cause cause)
{
	if (report_cause(ctx, cause).len)
		ctx->found[SEV_FAIL]->advice = ctx->rule->advice;
}

static void check_read_only(struct rule_context *ctx)
{
	check_cause(ctx, DMA_READ_ONLY);
}

static void check_misplaced(struct rule_context *ctx)
{
	check_cause(ctx, DMA_MISPLACED);
}

static void check_revoked(struct rule_context *ctx)
{
	check_cause(ctx, DMA_REVOKED);
	if (ctx->found[SEV_FAIL])
		finding_command(ctx->found[SEV_FAIL], "dmesg | grep -iE 'Xid|NVRM|amdgpu|reset'");
}

const struct rule dma_rules[] = {
	{
		.id = "iommu.unmapped",
		.summary = "the NIC was given an address that its IOMMU does not map",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_unmapped,
		.method = "A transfer failed, and meanwhile the kernel logged an IOMMU fault of "
			  "that NIC at an address with no mapping. The kernel limits how many "
			  "faults it logs, so other paths that fail in the same way count too. Or "
			  "gdrctl dmabuf saw the driver return physical BAR addresses that the "
			  "IOMMU would refuse.",
		.ignorable = "When no job pairs that NIC with that memory.",
	},
	{
		.id = "iommu.read-only",
		.summary = "GPU memory is mapped so that the NIC can read it, but not write it",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_read_only,
		.method =
			"After a failed transfer the NIC read the GPU's buffer correctly, and the "
			"kernel logged an IOMMU fault for its write.",
		.ignorable = "When jobs only ever send from GPU memory.",
		.advice =
			"The GPU's driver, or its peer-memory client, must map for both directions "
			"(DMA_BIDIRECTIONAL). Update that driver, or send its maker this output. "
			"Until then, data that is sent to this GPU is lost.",
	},
	{
		.id = "xfer.misplaced",
		.summary = "the NIC's addresses lead to the wrong place in GPU memory",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_misplaced,
		.method =
			"After a failed transfer the NIC read the GPU's buffer, and got data from "
			"another part of it. Host memory worked on the same port.",
		.ignorable = "Never.",
		.advice = "Run no GPUDirect job here: its writes would damage other data, with no "
			  "error. The GPU's driver, or its peer-memory module, works out the wrong "
			  "addresses. Install both from the same release, or send their maker this "
			  "output.",
	},
	{
		.id = "xfer.revoked",
		.summary = "GPU memory was freed or taken from the NIC during a transfer",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_revoked,
		.method = "The NIC began to refuse a region that it had registered, also on new "
			  "queue pairs, while a new region of the same GPU worked.",
		.ignorable = "When the GPU was reset on purpose meanwhile.",
		.advice = "The GPU's driver takes memory back when the GPU fails or is reset. The "
			  "path itself works. Look for such an event in the kernel log:",
	},
	{ 0 },
};
