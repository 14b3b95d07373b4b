// SPDX-License-Identifier: GPL-2.0
/* A finding for each kind of regression that no new finding of another rule covers. */
#include "rules/changes/changes.h"
#include "rules/rule.h"

static bool is_covered(const struct diagnosis *new_findings, const struct change *change)
{
	list_each(f, &new_findings->findings)
		if ((f->severity == SEV_UNKNOWN) == (change->weight == CHANGE_UNREAD) &&
		    strings_have(&f->subjects, change->subject))
			return true;
	return false;
}

static void check_changes(struct rule_context *ctx)
{
	const struct comparison *comparison = ctx->evidence->comparison;

	list_each(change, &comparison->changes) {
		struct finding *f;

		if (!text_is(change->rule, ctx->rule->id) ||
		    is_covered(comparison->diagnosis, change))
			continue;
		f = report(ctx, change->weight == CHANGE_UNREAD ? SEV_UNKNOWN : SEV_FAIL,
			   change->subject);
		finding_evidence(f, "%s", change_text(change));
		f->advice = ctx->rule->advice;
	}
}

#define REGRESSION(name, what, how, fix)                                                           \
	{                                                                                          \
		.id = name, .summary = what, .affects = AFFECTS_GPUDIRECT, .check = check_changes, \
		.method = "gdrctl diff: " how, .advice = fix,                                      \
		.ignorable = "When the change was meant; take a new snapshot to accept it.",       \
	}

const struct rule regression_rules[] = {
	REGRESSION("pcie.device-lost", "a GPU, NIC or drive has gone from the PCI bus",
		   "nothing now has its serial, its place in the tree, or its model.",
		   "Look for it in the kernel log. Power-cycle the node; if it stays away, reseat "
		   "it."),
	REGRESSION("port.lost", "an RDMA device or an active port has gone",
		   "no device has its GUID, place or name, or the port is no longer active.",
		   "See whether its driver is loaded and its link is up: gdrctl status."),
	REGRESSION("port.rate-worse", "a port is slower than it was", "its rate is lower.",
		   "Reseat or swap its cable, and check the speed of the switch port."),
	REGRESSION("gpu.way-lost", "a way to reach GPU memory has gone",
		   "peermem, dma-buf, a hook of nvidia-fs or a mount's direct route was usable, "
		   "and is not.",
		   "gdrctl peermem why, gdrctl status -v and gdrctl gds check name the cause."),
	REGRESSION("pcie.p2p-lost", "a path between two devices is worse than it was",
		   "the kernel no longer allows P2PDMA on it, or it is longer.",
		   "Compare gdrctl topo for both, and the kernels' CONFIG_PCI_P2PDMA."),
	REGRESSION("pcie.link-worse", "a PCIe link is narrower or slower than it was",
		   "its width is lower, or its speed, which for a GPU is not compared.",
		   "Power-cycle the node; if it stays so, reseat the card or riser."),
	REGRESSION("pcie.acs-returned", "ACS redirect is now on between a GPU and its NIC",
		   "a bridge on that path redirects, and none did.",
		   "Restore the firmware setting or kernel parameter that kept it off."),
	REGRESSION("iommu.returned", "the IOMMU now translates a NIC's DMA",
		   "the NIC of a GPU is in a translated domain, and was not.",
		   "Restore the firmware setting or kernel parameter, such as iommu=pt."),
	REGRESSION("xfer.worse", "a transfer is slower than it was, or no longer passes",
		   "bandwidth or latency is worse beyond the tolerance, or a pass is lost.",
		   "Repeat it on an idle node; gdrctl test --bandwidth shows what limits it."),
	REGRESSION(RULE_UNREAD, "a deciding fact can no longer be read",
		   "it was known in the first state, and could not be read in the second.",
		   "Take both in the same way: as root, with gdr.ko loaded, on an idle node."),
	{ 0 },
};
