// SPDX-License-Identifier: GPL-2.0
/* One PCI function: its link, ACS, ATS, BARs and IOMMU domain. Nothing is written or woken. */
#include <linux/bitfield.h>
#include <linux/iommu.h>
#include <linux/pci.h>

#include "compat/compat.h"
#include "gdr.h"

struct gdr_pci_addr gdr_pci_addr(struct pci_dev *pdev)
{
	return (struct gdr_pci_addr){
		.domain = pci_domain_nr(pdev->bus),
		.bus = pdev->bus->number,
		.devfn = pdev->devfn,
	};
}

/* The caller does pci_dev_put(). */
struct pci_dev *gdr_pci_get(const struct gdr_pci_addr *addr)
{
	if (addr->reserved)
		return ERR_PTR(-EINVAL);
	return pci_get_domain_bus_and_slot(addr->domain, addr->bus, addr->devfn) ?:
										   ERR_PTR(-ENODEV);
}

static struct pci_dev gdr_blank_dev;
static struct pci_bus gdr_blank_bus = {
	.devices = LIST_HEAD_INIT(gdr_blank_dev.bus_list),
};

static struct pci_dev gdr_blank_dev = {
	.bus_list = LIST_HEAD_INIT(gdr_blank_bus.devices),
	.bus = &gdr_blank_bus,
};

struct gdr_tree_call {
	struct pci_dev *a, *b;
	int (*fn)(struct pci_dev *a, struct pci_dev *b, void *data);
	void *data;
	int ret;
};

static bool gdr_pci_listed(struct pci_dev *wanted)
{
	struct pci_dev *pdev;

	list_for_each_entry(pdev, &wanted->bus->devices, bus_list)
		if (pdev == wanted)
			return true;
	return false;
}

static int gdr_tree_visit(struct pci_dev *unused, void *data)
{
	struct gdr_tree_call *call = data;

	if (gdr_pci_listed(call->a) && gdr_pci_listed(call->b))
		call->ret = call->fn(call->a, call->b, call->data);
	return 1;
}

/*
 * Calls @fn while both functions are in the PCI tree and nothing can leave it, or gives -ENODEV.
 *
 * A reference is not enough: a removed VF keeps a pointer to a PF that it no longer holds, and
 * pci_p2pdma_distance() reads the root bus's device list. pci_walk_bus() is a module's only way
 * to hold pci_bus_sem. The rescan lock would do too, but it is held while a driver unbinds,
 * which a wedged NIC can make last for minutes.
 *
 * The bus that is walked is a private one with one blank entry. A walk over a real bus follows
 * bridges' subordinate pointers, which removal leaves dangling for a moment outside that lock.
 */
int gdr_pci_with_tree(struct pci_dev *a, struct pci_dev *b,
		      int (*fn)(struct pci_dev *a, struct pci_dev *b, void *data), void *data)
{
	struct gdr_tree_call call = { .a = a, .b = b, .fn = fn, .data = data, .ret = -ENODEV };

	pci_walk_bus(&gdr_blank_bus, gdr_tree_visit, &call);
	return call.ret;
}

static bool gdr_pci_answers(struct pci_dev *pdev)
{
	struct pci_dev *bridge;
	u32 class;

	/* On some hosts a config read that gets no completion is a fatal error. */
	if (pci_channel_offline(pdev) || pdev->block_cfg_access ||
	    pdev->current_state == PCI_D3cold)
		return false;
	for (bridge = pci_upstream_bridge(pdev); bridge; bridge = pci_upstream_bridge(bridge))
		if (bridge->current_state != PCI_D0 && bridge->current_state != PCI_UNKNOWN)
			return false;
	/* Test the class, not the vendor id: a VF's vendor id always reads as all ones. */
	return !pci_read_config_dword(pdev, PCI_CLASS_REVISION, &class) && class != U32_MAX;
}

static void gdr_pci_read_link(struct pci_dev *pdev, struct gdr_pci_hop *hop)
{
	/* A VF's link and payload registers are reserved; its PF's apply. */
	struct pci_dev *pf = pci_physfn(pdev);
	u16 status = 0;
	u32 cap = 0;

	pcie_capability_read_dword(pf, PCI_EXP_LNKCAP, &cap);
	pcie_capability_read_word(pf, PCI_EXP_LNKSTA, &status);
	hop->facts |= GDR_HOP_PCIE;
	hop->port_type = pci_pcie_type(pdev);
	hop->payload_bytes = pcie_get_mps(pf);
	hop->speed = FIELD_GET(PCI_EXP_LNKSTA_CLS, status);
	hop->width = FIELD_GET(PCI_EXP_LNKSTA_NLW, status);
	hop->max_speed = FIELD_GET(PCI_EXP_LNKCAP_SLS, cap);
	hop->max_width = FIELD_GET(PCI_EXP_LNKCAP_MLW, cap);
}

static void gdr_pci_read_acs(struct pci_dev *pdev, struct gdr_pci_hop *hop)
{
	int pos = pci_find_ext_capability(pdev, PCI_EXT_CAP_ID_ACS);

	hop->facts |= GDR_HOP_EXTENDED;
	if (!pos)
		return;
	hop->facts |= GDR_HOP_ACS;
	pci_read_config_word(pdev, pos + PCI_ACS_CAP, &hop->acs_cap);
	pci_read_config_word(pdev, pos + PCI_ACS_CTRL, &hop->acs_ctrl);
}

/* Call from gdr_pci_with_tree(). */
void gdr_pci_read_hop(struct pci_dev *pdev, struct gdr_pci_hop *hop)
{
	struct gdr_pci_hop seen;

	hop->addr = gdr_pci_addr(pdev);
	hop->vendor = pdev->vendor;
	hop->device = pdev->device;
	if (!gdr_pci_answers(pdev))
		return;

	seen = *hop;
	seen.facts = GDR_HOP_READABLE;
	if (pci_is_pcie(pdev))
		gdr_pci_read_link(pdev, &seen);
	if (pdev->cfg_size > PCI_CFG_SPACE_SIZE)
		gdr_pci_read_acs(pdev, &seen);
	/* If it went away meanwhile, those reads were all ones. */
	if (gdr_pci_answers(pdev))
		*hop = seen;
}

static void gdr_pci_read_bars(struct pci_dev *pdev, struct gdr_pci_args *args)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(args->bars); i++) {
		unsigned long flags = pci_resource_flags(pdev, i);
		struct gdr_pci_bar *bar = &args->bars[i];

		bar->bytes = pci_resource_len(pdev, i);
		if (!bar->bytes)
			continue;
		bar->bus_address = pci_bus_address(pdev, i);
		bar->kind = (flags & IORESOURCE_MEM ? GDR_BAR_MEMORY : 0) |
			    (flags & IORESOURCE_PREFETCH ? GDR_BAR_PREFETCH : 0) |
			    (flags & IORESOURCE_MEM_64 ? GDR_BAR_64BIT : 0);
	}
}

static int gdr_pci_read_end(struct pci_dev *pdev, struct pci_dev *same, void *data)
{
	struct gdr_pci_args *args = data;

	gdr_pci_read_hop(pdev, &args->hop);
	gdr_pci_read_bars(pdev, args);
	if (pdev->is_virtfn)
		args->facts |= GDR_PCI_VIRTUAL_FUNCTION;
	if (args->hop.facts & GDR_HOP_PCIE) {
		args->read_request_bytes = pcie_get_readrq(pci_physfn(pdev));
		if (pcie_relaxed_ordering_enabled(pci_physfn(pdev)))
			args->facts |= GDR_PCI_RELAXED_ORDERING;
	}
	if (args->hop.facts & GDR_HOP_EXTENDED) {
		int pos = pci_find_ext_capability(pdev, PCI_EXT_CAP_ID_ATS);
		u16 ctrl;

		if (pos && !pci_read_config_word(pdev, pos + PCI_ATS_CTRL, &ctrl))
			args->facts |= GDR_PCI_ATS |
				       (ctrl & PCI_ATS_CTRL_ENABLE ? GDR_PCI_ATS_ENABLED : 0);
	}
	return 0;
}

static u32 gdr_iommu_kind(struct device *dev)
{
	struct iommu_domain *domain;

	/* Such a driver swaps and frees domains under no lock that we can take. */
	if (gdr_driver_manages_dma(dev->driver))
		return GDR_IOMMU_DRIVER;
	domain = iommu_get_domain_for_dev(dev);
	if (!domain)
		return GDR_IOMMU_UNKNOWN;
	if (domain->type & __IOMMU_DOMAIN_DMA_API)
		return GDR_IOMMU_TRANSLATED;
	if (domain->type == IOMMU_DOMAIN_IDENTITY)
		return GDR_IOMMU_IDENTITY;
	return domain->type == IOMMU_DOMAIN_BLOCKED ? GDR_IOMMU_BLOCKED : GDR_IOMMU_DRIVER;
}

/*
 * The group and its domain stay in place only while a driver is bound, and only the device lock
 * keeps it bound.
 */
static void gdr_pci_read_iommu(struct device *dev, struct gdr_pci_args *args)
{
	struct iommu_group *group;

	args->iommu_group = -1;
	if (!device_trylock(dev))
		return;
	if (dev->driver) {
		group = iommu_group_get(dev);
		args->iommu = group ? gdr_iommu_kind(dev) : GDR_IOMMU_NONE;
		if (group) {
			args->iommu_group = iommu_group_id(group);
			iommu_group_put(group);
		}
	}
	device_unlock(dev);
}

int gdr_query_pci(struct gdr_pci_args *args)
{
	struct pci_dev *pdev = gdr_pci_get(&args->addr);
	int ret;

	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	ret = gdr_pci_with_tree(pdev, pdev, gdr_pci_read_end, args);
	if (!ret)
		gdr_pci_read_iommu(&pdev->dev, args);
	pci_dev_put(pdev);
	return ret;
}
