// SPDX-License-Identifier: GPL-2.0
/* The BAR: which pages are taken, and how a NIC gets to them. */
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "acme.h"

#define BAR_BYTES SZ_128M
#define BAR_PAGES (BAR_BYTES / PAGE_SIZE)

static phys_addr_t bar_start;
static void *bar;
static DEFINE_SPINLOCK(pages_lock);
static DECLARE_BITMAP(taken_pages, BAR_PAGES);

int acme_bar_start(struct pci_dev *pdev)
{
	if (pci_resource_len(pdev, 0) < BAR_BYTES)
		return -ENODEV;
	bar_start = pci_resource_start(pdev, 0);
	bar = devm_memremap(&pdev->dev, bar_start, BAR_BYTES, MEMREMAP_WC);
	return PTR_ERR_OR_ZERO(bar);
}

long acme_bar_allocate(u64 bytes)
{
	unsigned long first;

	if (bytes > BAR_BYTES)
		return -ENOMEM;
	spin_lock(&pages_lock);
	first = bitmap_find_next_zero_area(taken_pages, BAR_PAGES, 0, bytes / PAGE_SIZE, 0);
	if (first < BAR_PAGES)
		bitmap_set(taken_pages, first, bytes / PAGE_SIZE);
	spin_unlock(&pages_lock);
	return first < BAR_PAGES ? first * PAGE_SIZE : -ENOMEM;
}

void acme_bar_free(u64 offset, u64 bytes)
{
	spin_lock(&pages_lock);
	bitmap_clear(taken_pages, offset / PAGE_SIZE, bytes / PAGE_SIZE);
	spin_unlock(&pages_lock);
}

void *acme_bar_pointer(u64 offset)
{
	return bar + offset;
}

int acme_bar_mmap(struct vm_area_struct *vma, u64 offset)
{
	return io_remap_pfn_range(vma, vma->vm_start, PHYS_PFN(bar_start + offset),
				  vma->vm_end - vma->vm_start,
				  pgprot_writecombine(vma->vm_page_prot));
}

int acme_bar_map(struct acme_mapping *mapping, struct device *nic, u64 offset, size_t bytes)
{
	if (acme_bug == BUG_SHORT_MAPPING && bytes > PAGE_SIZE)
		bytes -= PAGE_SIZE;
	*mapping = (struct acme_mapping){ nic, acme_bug, bar_start + offset, bytes };
	if (mapping->bug == BUG_UNMAPPED)
		return 0;
	if (mapping->bug == BUG_SYSTEM_MEMORY) {
		mapping->system_memory = dma_alloc_coherent(nic, bytes, &mapping->address,
							    GFP_KERNEL | __GFP_NOWARN);
		return mapping->system_memory ? 0 : -ENOMEM;
	}
	mapping->address = dma_map_resource(nic, bar_start + offset, bytes, DMA_BIDIRECTIONAL, 0);
	return dma_mapping_error(nic, mapping->address);
}

void acme_bar_unmap(const struct acme_mapping *mapping)
{
	if (mapping->bug == BUG_UNMAPPED || mapping->bug == BUG_LEAKED_MAPPING ||
	    (mapping->bug == BUG_LEAK_AT_EXIT && current->flags & PF_SIGNALED))
		return;
	if (mapping->system_memory)
		dma_free_coherent(mapping->nic, mapping->bytes, mapping->system_memory,
				  mapping->address);
	else
		dma_unmap_resource(mapping->nic, mapping->address, mapping->bytes,
				   DMA_BIDIRECTIONAL, 0);
}
