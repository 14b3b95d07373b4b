// SPDX-License-Identifier: GPL-2.0
/* Findings from the mappings that `gdrctl dmabuf` made. */
#include "rules/rule.h"

static struct finding *report_mapping(struct rule_context *ctx, enum severity severity,
				      const struct mapping *mapping)
{
	struct finding *f = report(ctx, severity,
				   mapping->provider ? mapping->provider->bdf : NULL);

	finding_subject(f, mapping->nic->bdf);
	if (!mapping->provider || !mapping->p2pdma_refused)
		return f;
	finding_evidence(f, "the kernel does not allow P2PDMA between %s and %s",
			 mapping->provider->bdf, mapping->nic->bdf);
	f->advice = "Use a NIC under the same PCIe switch as the device, with ACS redirect off. "
		    "gdrctl topo shows the pairs.";
	return f;
}

static void check_refused(struct rule_context *ctx)
{
	list_each(mapping, &ctx->evidence->mappings) {
		struct finding *f;

		if (mapping->state != MAPPING_REFUSED)
			continue;
		f = report_mapping(ctx,
				   mapping->route && mapping->route->peermem.usable == ANSWER_YES &&
						   !pci_is_data_direct(mapping->nic) ?
					   SEV_INFO :
					   SEV_FAIL,
				   mapping);
		finding_evidence(f, "%s, %s: %s", mapping_name(mapping), mapping->step,
				 mapping->reason);
		if (!f->advice)
			f->advice = "Try a nearer NIC (see gdrctl topo), check whether BAR1 is "
				    "full, and read the kernel log.";
	}
}

static void check_moved(struct rule_context *ctx)
{
	list_each(mapping, &ctx->evidence->mappings) {
		struct finding *f;

		if (!mapping_should_be_in_bar(mapping) || !mapping->located_bytes[LOCATION_SYSTEM])
			continue;
		f = report_mapping(ctx, SEV_WARN, mapping);
		finding_evidence(f, "%s: %s of %s is in system memory%s", mapping_name(mapping),
				 size_text(mapping->located_bytes[LOCATION_SYSTEM]),
				 size_text(mapping->bytes),
				 mapping->peer2peer ? "" :
						      "; the exporter turned peer-to-peer off");
		if (!f->advice)
			f->advice = "Use a kernel with CONFIG_PCI_P2PDMA, and a BAR that covers "
				    "all of the GPU's memory.";
	}
}

static void check_undecided(struct rule_context *ctx)
{
	list_each(mapping, &ctx->evidence->mappings) {
		int64_t unlocated = mapping->located_bytes[LOCATION_UNKNOWN];
		const char *why = mapping->reason;
		struct finding *f;

		if (mapping_should_be_in_bar(mapping))
			unlocated += mapping->located_bytes[LOCATION_OTHER];
		if (unlocated)
			why = fmt("%s is mapped to addresses whose location is unknown",
				  size_text(unlocated));
		else if (!why ||
			 (mapping->state != MAPPING_UNDECIDED && mapping->state != MAPPING_MAPPED))
			continue;
		f = report(ctx, SEV_UNKNOWN, mapping->nic->bdf);
		finding_evidence(f, "%s: %s", mapping_name(mapping), why);
		f->advice = "Run gdrctl test to see whether transfers work.";
	}
}

const struct rule mapping_rules[] = {
	{
		.id = "dmabuf.refused",
		.summary = "a dma-buf cannot be mapped for the NIC",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_refused,
		.method = "gdrctl dmabuf saw the exporter refuse to export, attach or map.",
		.ignorable = "When no job uses these two devices together, or peermem works for "
			     "them.",
	},
	{
		.id = "dmabuf.system-memory",
		.summary = "device memory was moved to system memory for the NIC",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_moved,
		.method = "gdrctl dmabuf mapped a device's buffer, and the addresses point to "
			  "system RAM.",
		.ignorable = "When a copy through system memory is fast enough.",
	},
	{
		.id = "dmabuf.undecided",
		.summary = "gdrctl could not tell where a dma-buf is mapped",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_undecided,
		.method = "gdrctl dmabuf could not create the buffer, gdr.ko did not map it, or "
			  "its addresses point to neither the BAR nor RAM. Or the addresses bypass "
			  "the NIC's IOMMU, on a path that gdrctl cannot inspect.",
		.ignorable = "When gdrctl test passes with dma-buf.",
	},
	{ 0 },
};
