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
		.ignorable = "When the change was intentional. Take a new snapshot to accept it.", \
	}

const struct rule regression_rules[] = {
	REGRESSION("pcie.device-lost", "a GPU, NIC or drive has disappeared from the PCI bus",
		   "no device now matches its serial number, its position in the PCI tree, or its "
		   "model.",
		   "Look for the device in the kernel log, and power-cycle the node. If it is "
		   "still missing, reseat it."),
	REGRESSION("port.lost", "an RDMA device or an active port has disappeared",
		   "no device now matches its GUID, PCI position or name, or the port is no longer "
		   "active.",
		   "Run gdrctl status to check that its driver is loaded and its link is up."),
	REGRESSION("port.rate-worse", "a port is slower than it was",
		   "the port's link rate is lower.",
		   "Reseat or swap its cable, and check the speed of the switch port."),
	REGRESSION("gpu.way-lost", "a method of accessing GPU memory no longer works",
		   "peermem, dma-buf, an nvidia-fs hook or a mount's direct route was usable "
		   "before, and is not now.",
		   "To find the cause, run gdrctl peermem why, gdrctl status -v or gdrctl gds "
		   "check."),
	REGRESSION("pcie.p2p-lost", "a path between two devices is worse than it was",
		   "the kernel no longer allows P2PDMA on the path, or the path is longer.",
		   "Compare the output of gdrctl topo before and after, and CONFIG_PCI_P2PDMA in "
		   "the two kernels."),
	REGRESSION("pcie.link-worse", "a PCIe link is narrower or slower than it was",
		   "the link's width or speed is lower. A GPU's link speed is not compared, "
		   "because it drops when idle.",
		   "Power-cycle the node. If the link does not recover, reseat the card or riser."),
	REGRESSION("pcie.acs-returned", "ACS redirect is now on between a GPU and its NIC",
		   "a bridge on the path has ACS redirect on, and none did before.",
		   "Restore the firmware setting or kernel parameter that kept it off."),
	REGRESSION("iommu.returned", "the IOMMU now translates a NIC's DMA",
		   "a GPU's NIC is in a translated IOMMU domain, and was not before.",
		   "Restore the firmware setting or kernel parameter, such as iommu=pt."),
	REGRESSION("xfer.worse", "a transfer is slower than it was, or no longer passes",
		   "bandwidth or latency is worse by more than the tolerance, or a transfer no "
		   "longer passes.",
		   "Repeat the test on an idle node. gdrctl test --bandwidth shows what limits the "
		   "speed."),
	REGRESSION(RULE_UNREAD, "a fact needed for the comparison can no longer be read",
		   "the fact was known in the first state, and could not be read in the second.",
		   "Collect both states under the same conditions: as root, with gdr.ko loaded, on "
		   "an idle node."),
	{ 0 },
};
