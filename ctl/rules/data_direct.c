// SPDX-License-Identifier: GPL-2.0
/* ConnectX-8 Data Direct, which needs some ACS bits on and others off. */
#include "rules/rule.h"

/* Source validation, request redirect, completion redirect and upstream forwarding. */
#define CHECKED_ACS_BITS 0x1d
#define ABOVE_DMA_FUNCTION 0x19
#define ABOVE_GPU 0x15
#define AT_ROOT_PORT 0x1c

static void expect_acs(struct rule_context *ctx, const struct pci_dev *port, unsigned int wanted)
{
	struct fact acs = port ? port->config.acs_ctrl : FACT_IS_ABSENT;
	struct finding *f;

	if (unread(acs))
		report_unread(ctx, port->bdf, "ACS on the ports of a Data Direct path", acs);
	if (!known(acs) || (acs.num & CHECKED_ACS_BITS) == wanted)
		return;
	f = report(ctx, SEV_WARN, port->bdf);
	finding_evidence(f, "%s has ACS control %04x; masked with %04x, it should be %04x",
			 port->bdf, (unsigned int)acs.num, CHECKED_ACS_BITS, wanted);
}

static void check_route(struct rule_context *ctx, const struct pci_dev *gpu,
			const struct pci_dev *dma)
{
	const struct pci_dev *common = pci_common(gpu, dma), *root = common;
	pci_path path = pci_bridges_between(gpu, dma);

	while (root->parent)
		root = root->parent;
	list_each(port, &path)
		if (port->parent == common)
			expect_acs(ctx, port,
				   pci_common(port, gpu) == port ? ABOVE_GPU : ABOVE_DMA_FUNCTION);
	expect_acs(ctx, root, AT_ROOT_PORT);
	if (known(gpu->iommu_group) && known(dma->iommu_group) &&
	    gpu->iommu_group.num != dma->iommu_group.num)
		finding_evidence(report(ctx, SEV_WARN, dma->bdf),
				 "%s and %s are in different IOMMU groups", gpu->label, dma->bdf);
}

static void check_data_direct(struct rule_context *ctx)
{
	list_each(route, ctx->routes) {
		const struct pci_dev *dma = route_in_use(route) ? route->port->dev->data_direct :
								  NULL;

		if (dma && pci_common(route->gpu->pci, dma) && !node_is_guest(ctx->node))
			check_route(ctx, route->gpu->pci, dma);
	}
	if (!ctx->found[SEV_WARN])
		return;
	ctx->found[SEV_WARN]->advice = "Do not turn ACS or the IOMMU off on this platform. Use "
				       "rdma-core's tool to set the right kernel parameter:";
	finding_command(ctx->found[SEV_WARN], "rdma_topo write-grub-acs");
	ctx->found[SEV_WARN]->caveat =
		"The change is permanent, and takes effect after a reboot. Each GPU then shares an "
		"IOMMU group with its Data Direct DMA function.";
}

const struct rule data_direct_rules[] = {
	{
		.id = "pcie.data-direct",
		.summary = "ACS or the IOMMU groups are not set up for Data Direct",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_data_direct,
		.method = "The Data Direct DMA function is matched to its NIC by the VU keyword in "
			  "their VPD. The switch ports above that function and the GPU, and their "
			  "root port, each need specific ACS bits.",
		.ignorable = "When no job uses Data Direct.",
	},
	{ 0 },
};
