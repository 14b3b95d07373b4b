/* SPDX-License-Identifier: GPL-2.0 */
/* Where a NIC's DMA addresses lead. */
#ifndef KMOD_ADDRESSES_H
#define KMOD_ADDRESSES_H

#include <uapi/gdr.h>

struct iommu_domain;
struct pci_dev;

#define GDR_PAGES_MAX (GDR_DMABUF_BYTES_MAX / PAGE_SIZE)

/* At most one page of a mapping. */
struct gdr_page {
	u64 address;
	u64 physical; /* 0 if the IOMMU has no translation for @address */
	u32 bytes;
};

struct gdr_window {
	u64 bus, cpu, bytes;
};

struct gdr_address_space {
	struct iommu_domain *domain; /* NULL unless the IOMMU translates the NIC's DMA */
	bool only_live_mappings; /* no CPU can be stopped, so other addresses must not be looked up
				  */
	struct gdr_window bars[6]; /* the provider's */
};

int gdr_space_set_provider(struct gdr_address_space *space, const struct gdr_pci_addr *provider);
/*
 * A device's DMA setup is valid only while a driver is bound, and only the device lock keeps it
 * bound. This takes that lock without waiting, and the functions below need it.
 */
int gdr_space_lock(struct gdr_address_space *space, struct pci_dev *nic);
void gdr_space_unlock(struct gdr_address_space *space, struct pci_dev *nic);

/* Returns an enum gdr_place. */
u32 gdr_space_locate(const struct gdr_address_space *space, const struct gdr_page *page);

/*
 * These two stop the other CPUs, and so must not be called with a reservation lock. The first sets
 * each page's @physical. The second returns the bytes of the pages that still have that
 * translation; it must not be used with @only_live_mappings.
 */
void gdr_space_translate_stopped(const struct gdr_address_space *space, struct gdr_page *pages,
				 unsigned int nr_pages);
u64 gdr_space_count_left(const struct gdr_address_space *space, struct gdr_page *pages,
			 unsigned int nr_pages);

#endif
