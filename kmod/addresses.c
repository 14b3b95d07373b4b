// SPDX-License-Identifier: GPL-2.0
#include <linux/iommu.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/stop_machine.h>

#include "addresses.h"
#include "compat/compat.h"
#include "gdr.h"

static int gdr_read_windows(struct pci_dev *pdev, struct pci_dev *same, void *data)
{
	struct gdr_address_space *space = data;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(space->bars); i++)
		if (pci_resource_flags(pdev, i) & IORESOURCE_MEM)
			space->bars[i] = (struct gdr_window){ pci_bus_address(pdev, i),
							      pci_resource_start(pdev, i),
							      pci_resource_len(pdev, i) };
	return 0;
}

int gdr_space_set_provider(struct gdr_address_space *space, const struct gdr_pci_addr *provider)
{
	struct pci_dev *pdev = gdr_pci_get(provider);
	int ret;

	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	ret = gdr_pci_with_tree(pdev, pdev, gdr_read_windows, space);
	pci_dev_put(pdev);
	return ret;
}

/* That driver may look an address up in the hardware. It then sleeps, and logs every miss. */
static bool gdr_has_old_arm_smmu(struct device *dev)
{
#if IS_ENABLED(CONFIG_ARM_SMMU)
	struct device *iommu = dev->iommu && dev->iommu->iommu_dev ? dev->iommu->iommu_dev->dev :
								     NULL;

	return iommu && iommu->parent && !strcmp(dev_driver_string(iommu->parent), "arm-smmu");
#else
	return false;
#endif
}

int gdr_space_lock(struct gdr_address_space *space, struct pci_dev *nic)
{
	struct device *dev = &nic->dev;
	struct iommu_domain *domain;

	if (!device_trylock(dev))
		return -EBUSY;
	if (!dev->driver || gdr_driver_manages_dma(dev->driver)) {
		device_unlock(dev);
		return -ENXIO;
	}
	domain = iommu_get_domain_for_dev(dev);
	space->domain = domain && (domain->type & __IOMMU_DOMAIN_DMA_API) ? domain : NULL;
	space->only_live_mappings = space->domain && gdr_has_old_arm_smmu(dev);
	return 0;
}

void gdr_space_unlock(struct gdr_address_space *space, struct pci_dev *nic)
{
	space->domain = NULL;
	device_unlock(&nic->dev);
}

static u64 gdr_space_translate(const struct gdr_address_space *space, u64 address)
{
	u64 physical = space->domain ? iommu_iova_to_phys(space->domain, address) : 0;

	/* Some kernels answer an address beyond their tables with an errno. */
	return IS_ERR_VALUE(physical) ? 0 : physical;
}

/* A switch-local mapping has the BAR's bus address, even where an IOMMU translates the rest. */
u32 gdr_space_locate(const struct gdr_address_space *space, const struct gdr_page *page)
{
	u64 physical = page->physical;
	const struct gdr_window *bar;

	for (bar = space->bars; bar < space->bars + ARRAY_SIZE(space->bars); bar++)
		if ((physical ? physical - bar->cpu : page->address - bar->bus) < bar->bytes)
			return GDR_PLACE_BAR;
	if (space->domain && !physical)
		return GDR_PLACE_UNKNOWN;
	return page_is_ram(PHYS_PFN(physical ? physical : page->address)) ? GDR_PLACE_SYSTEM :
									    GDR_PLACE_OTHER;
}

/*
 * The IOMMU's page tables have no lock for readers: only a live mapping keeps its own tables from
 * being freed. An address that was unmapped, or that a faulty driver made up, may be another job's
 * by now. With every other CPU stopped, no table can go away under the walk.
 */
struct gdr_stopped_walk {
	const struct gdr_address_space *space;
	struct gdr_page *pages, *end;
	u64 left_bytes;
};

static int gdr_translate_pages(void *data)
{
	struct gdr_stopped_walk *walk = data;
	struct gdr_page *page;

	for (page = walk->pages; page < walk->end; page++)
		page->physical = gdr_space_translate(walk->space, page->address);
	return 0;
}

/* I/O addresses are reused at once, so only the same physical address shows a leak. */
static int gdr_count_pages(void *data)
{
	struct gdr_stopped_walk *walk = data;
	struct gdr_page *page;

	for (page = walk->pages; page < walk->end; page++)
		if (page->physical &&
		    page->physical == gdr_space_translate(walk->space, page->address))
			walk->left_bytes += page->bytes;
	return 0;
}

void gdr_space_translate_stopped(const struct gdr_address_space *space, struct gdr_page *pages,
				 unsigned int nr_pages)
{
	struct gdr_stopped_walk walk = { space, pages, pages + nr_pages };

	if (space->only_live_mappings)
		gdr_translate_pages(&walk);
	else if (space->domain && nr_pages)
		stop_machine(gdr_translate_pages, &walk, NULL);
}

u64 gdr_space_count_left(const struct gdr_address_space *space, struct gdr_page *pages,
			 unsigned int nr_pages)
{
	struct gdr_stopped_walk walk = { space, pages, pages + nr_pages };

	if (space->domain && nr_pages)
		stop_machine(gdr_count_pages, &walk, NULL);
	return walk.left_bytes;
}
