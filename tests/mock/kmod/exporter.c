// SPDX-License-Identifier: GPL-2.0
/*
 * Exports BAR 0 of the function at gpu_bus:00.0 as a dma-buf. Like NVIDIA's driver it is not a
 * dynamic exporter. With "moved" it hands out system memory instead, as amdgpu may.
 */
#include <linux/delay.h>
#include <linux/dma-buf.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "requests.h"

static uint gpu_bus = 3;
module_param(gpu_bus, uint, 0644);
static ushort map_error;
module_param(map_error, ushort, 0644);
/* Mapping waits for as long as "stall" is set. */
static bool moved, stall, stalled;
module_param(moved, bool, 0644);
module_param(stall, bool, 0644);
module_param(stalled, bool, 0444);
static int nr_mapped;
module_param(nr_mapped, int, 0444);

static int buffer_attach(struct dma_buf *buf, struct dma_buf_attachment *attach)
{
	attach->peer2peer &= !moved;
	return 0;
}

static dma_addr_t map_bar(struct device *dev, size_t bytes)
{
	struct pci_dev *gpu = pci_get_domain_bus_and_slot(0, gpu_bus, 0);
	dma_addr_t address = DMA_MAPPING_ERROR;

	if (gpu)
		address = dma_map_resource(dev, pci_resource_start(gpu, 0), bytes,
					   DMA_BIDIRECTIONAL, 0);
	pci_dev_put(gpu);
	return address;
}

struct mapping {
	struct sg_table table;
	struct scatterlist entry;
	struct page *pages;
};

static struct sg_table *buffer_map(struct dma_buf_attachment *attach, enum dma_data_direction way)
{
	size_t bytes = attach->dmabuf->size;
	dma_addr_t address = DMA_MAPPING_ERROR;
	struct mapping *mapping;

	for (; READ_ONCE(stall); msleep(20))
		WRITE_ONCE(stalled, true);
	WRITE_ONCE(stalled, false);
	mapping = map_error ? NULL : kzalloc(sizeof(*mapping), GFP_KERNEL);
	if (!mapping)
		return ERR_PTR(map_error ? -map_error : -ENOMEM);
	if (attach->peer2peer)
		address = map_bar(attach->dev, bytes);
	else
		mapping->pages = alloc_pages(GFP_KERNEL | __GFP_NOWARN, get_order(bytes));
	if (mapping->pages)
		address = dma_map_page(attach->dev, mapping->pages, 0, bytes, DMA_BIDIRECTIONAL);
	if (dma_mapping_error(attach->dev, address)) {
		if (mapping->pages)
			__free_pages(mapping->pages, get_order(bytes));
		kfree(mapping);
		return ERR_PTR(-ENOMEM);
	}
	sg_init_table(&mapping->entry, 1);
	sg_dma_address(&mapping->entry) = address;
	sg_dma_len(&mapping->entry) = bytes;
	mapping->table = (struct sg_table){ &mapping->entry, 1, 1 };
	nr_mapped++;
	return &mapping->table;
}

static void buffer_unmap(struct dma_buf_attachment *attach, struct sg_table *table,
			 enum dma_data_direction way)
{
	struct mapping *mapping = container_of(table, struct mapping, table);
	dma_addr_t address = sg_dma_address(&mapping->entry);
	size_t bytes = attach->dmabuf->size;

	if (mapping->pages) {
		dma_unmap_page(attach->dev, address, bytes, DMA_BIDIRECTIONAL);
		__free_pages(mapping->pages, get_order(bytes));
	} else {
		dma_unmap_resource(attach->dev, address, bytes, DMA_BIDIRECTIONAL, 0);
	}
	kfree(mapping);
	nr_mapped--;
}

static void buffer_release(struct dma_buf *buf)
{
}

static const struct dma_buf_ops buffer_ops = {
	.attach = buffer_attach,
	.map_dma_buf = buffer_map,
	.unmap_dma_buf = buffer_unmap,
	.release = buffer_release,
};

static long exporter_ioctl(struct file *file, unsigned int cmd, unsigned long bytes)
{
	DEFINE_DMA_BUF_EXPORT_INFO(info);
	struct dma_buf *buf;
	int fd;

	info.ops = &buffer_ops;
	info.size = bytes;
	info.flags = O_RDWR;
	info.priv = &gpu_bus;
	buf = dma_buf_export(&info);
	if (IS_ERR(buf))
		return PTR_ERR(buf);
	fd = dma_buf_fd(buf, O_CLOEXEC);
	if (fd < 0)
		dma_buf_put(buf);
	return fd;
}

static const struct file_operations fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = exporter_ioctl,
};

static struct miscdevice misc = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "mock_exporter",
	.fops = &fops,
};

module_driver(misc, misc_register, misc_deregister);
MODULE_INFO(import_ns, "DMA_BUF");
MODULE_DESCRIPTION("gdr test: dma-buf exporter");
MODULE_LICENSE("GPL");
