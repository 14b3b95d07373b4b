// SPDX-License-Identifier: GPL-2.0
/*
 * Maps a dma-buf as a NIC would, reports where the addresses point, and unmaps it. An exporter may
 * block for ever, so a worker does the mapping and the caller waits with a time-out.
 */
#include <linux/delay.h>
#include <linux/iommu.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/compat.h"
#include "compat/dmabuf.h"
#include "gdr.h"

#ifdef GDR_HAS_DYNAMIC_DMABUF

struct gdr_window {
	u64 bus, cpu, bytes;
};

struct gdr_mapping {
	struct work_struct work;
	refcount_t users; /* the caller and the worker */
	struct completion done;
	struct dma_buf *buf;
	struct pci_dev *nic;
	struct iommu_domain *domain; /* NULL unless the IOMMU translates the NIC's DMA */
	struct gdr_window bars[6];
	bool abandoned; /* the caller stopped waiting, so no further step is started */
	int ret;
	struct gdr_dmabuf_args args;
};

static struct workqueue_struct *gdr_mapping_queue;

/*
 * Nothing to do: we hold a mapping only under the reservation lock, which the exporter takes to
 * call this.
 */
static void gdr_buffer_moves(struct dma_buf_attachment *attach)
{
}

static const struct dma_buf_attach_ops gdr_attach_ops = {
	.allow_peer2peer = true,
	.GDR_DMABUF_MOVE_CALLBACK = gdr_buffer_moves,
};

/* A switch-local mapping has the BAR's bus address, even where an IOMMU translates the rest. */
static u32 gdr_locate(const struct gdr_mapping *job, u64 address, u64 *physical)
{
	const struct gdr_window *bar;

	*physical = job->domain ? iommu_iova_to_phys(job->domain, address) : 0;
	/* Some kernels answer an address beyond their tables with an errno. */
	if (IS_ERR_VALUE(*physical))
		*physical = 0;
	for (bar = job->bars; bar < job->bars + ARRAY_SIZE(job->bars); bar++)
		if ((*physical ? *physical - bar->cpu : address - bar->bus) < bar->bytes)
			return GDR_PLACE_BAR;
	if (job->domain && !*physical)
		return GDR_PLACE_UNKNOWN;
	return page_is_ram(PHYS_PFN(*physical ? *physical : address)) ? GDR_PLACE_SYSTEM :
									GDR_PLACE_OTHER;
}

/* Contiguous IOVAs can map to any physical pages, so each page is looked up. */
static void gdr_classify_segments(struct gdr_mapping *job, struct sg_table *table)
{
	struct gdr_dmabuf_args *args = &job->args;
	u64 left = args->bytes;
	struct scatterlist *sg;
	unsigned int i;

	args->nr_segments = table->nents;
	for_each_sg(table->sgl, sg, table->nents, i) {
		u64 address = sg_dma_address(sg), bytes = sg_dma_len(sg), at, physical;

		if (i < GDR_DMABUF_SEGMENTS_MAX) {
			args->segments[i].address = address;
			args->segments[i].bytes = bytes;
			args->segments[i].place = gdr_locate(job, address, &physical);
			args->segments[i].physical = physical;
		}
		for (at = 0; at < bytes && left; at += PAGE_SIZE) {
			u64 step = min3(bytes - at, left, (u64)PAGE_SIZE);

			args->place_bytes[gdr_locate(job, address + at, &physical)] += step;
			args->iova_bytes += physical ? step : 0;
			left -= step;
			cond_resched();
		}
	}
}

static bool gdr_lock_buffer(struct gdr_mapping *job)
{
	for (; !READ_ONCE(job->abandoned); msleep(20))
		if (dma_resv_trylock(job->buf->resv))
			return true;
	return false;
}

/*
 * Nothing is pinned: the reservation lock keeps the buffer in place, and pinning could itself move
 * it.
 */
static void gdr_attach_and_map(struct gdr_mapping *job)
{
	struct gdr_dmabuf_args *args = &job->args;
	struct dma_buf_attachment *attach;
	struct sg_table *table;

	attach = dma_buf_dynamic_attach(job->buf, &job->nic->dev, &gdr_attach_ops, NULL);
	if (IS_ERR(attach)) {
		args->step = GDR_DMABUF_ATTACH;
		args->error = -PTR_ERR(attach);
		return;
	}
	if (attach->peer2peer)
		args->facts |= GDR_DMABUF_PEER2PEER;
	if (!gdr_lock_buffer(job))
		goto detach;
	table = dma_buf_map_attachment(attach, DMA_BIDIRECTIONAL);
	if (IS_ERR(table)) {
		args->step = GDR_DMABUF_MAP;
		args->error = -PTR_ERR(table);
	} else {
		gdr_classify_segments(job, table);
		dma_buf_unmap_attachment(attach, table, DMA_BIDIRECTIONAL);
	}
	dma_resv_unlock(job->buf->resv);
detach:
	dma_buf_detach(job->buf, attach);
}

/*
 * A device's DMA setup is valid only while a driver is bound, and only the device lock keeps it
 * bound.
 */
static int gdr_map_as_nic(struct gdr_mapping *job)
{
	struct device *dev = &job->nic->dev;
	struct iommu_domain *domain;
	int ret = -ENXIO;

	if (READ_ONCE(job->abandoned) || !device_trylock(dev))
		return -EBUSY;
	if (dev->driver && !gdr_driver_manages_dma(dev->driver)) {
		domain = iommu_get_domain_for_dev(dev);
		if (domain && (domain->type & __IOMMU_DOMAIN_DMA_API)) {
			job->domain = domain;
			job->args.facts |= GDR_DMABUF_TRANSLATED;
		}
		gdr_attach_and_map(job);
		ret = 0;
	}
	device_unlock(dev);
	return ret;
}

static void gdr_mapping_put(struct gdr_mapping *job)
{
	if (refcount_dec_and_test(&job->users))
		kfree(job);
}

static void gdr_mapping_run(struct work_struct *work)
{
	struct gdr_mapping *job = container_of(work, struct gdr_mapping, work);

	job->ret = gdr_map_as_nic(job);
	dma_buf_put(job->buf);
	pci_dev_put(job->nic);
	/*
	 * If this lets the module unload, destroy_workqueue() waits for the rest of this function.
	 */
	module_put(THIS_MODULE);
	complete(&job->done);
	gdr_mapping_put(job);
}

static int gdr_read_windows(struct pci_dev *pdev, struct pci_dev *same, void *data)
{
	struct gdr_mapping *job = data;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(job->bars); i++)
		if (pci_resource_flags(pdev, i) & IORESOURCE_MEM)
			job->bars[i] = (struct gdr_window){ pci_bus_address(pdev, i),
							    pci_resource_start(pdev, i),
							    pci_resource_len(pdev, i) };
	return 0;
}

static int gdr_take_provider(struct gdr_mapping *job)
{
	struct pci_dev *pdev;
	int ret;

	if (!(job->args.flags & GDR_DMABUF_PROVIDER))
		return 0;
	pdev = gdr_pci_get(&job->args.provider);
	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	ret = gdr_pci_with_tree(pdev, pdev, gdr_read_windows, job);
	pci_dev_put(pdev);
	return ret;
}

/* Mapping can move a buffer or use up a BAR, so a buffer that a running job uses is refused. */
static int gdr_check_buffer(struct dma_buf *buf)
{
	bool unused;

	if (buf->size > GDR_DMABUF_BYTES_MAX)
		return -EFBIG;
	if (!dma_resv_trylock(buf->resv))
		return -ETXTBSY;
	unused = list_empty(&buf->attachments);
	dma_resv_unlock(buf->resv);
	return unused ? 0 : -ETXTBSY;
}

/* On success the worker owns the buffer, the NIC and a reference to @job. */
static int gdr_mapping_start(struct gdr_mapping *job)
{
	int ret = gdr_take_provider(job);

	if (ret)
		return ret;
	job->buf = dma_buf_get(job->args.fd);
	if (IS_ERR(job->buf))
		return PTR_ERR(job->buf);
	ret = gdr_check_buffer(job->buf);
	if (ret)
		goto put_buffer;
	job->nic = gdr_pci_get(&job->args.nic);
	ret = PTR_ERR_OR_ZERO(job->nic);
	if (ret)
		goto put_buffer;

	job->args.bytes = job->buf->size;
	strscpy(job->args.exporter, job->buf->exp_name ? job->buf->exp_name : "",
		sizeof(job->args.exporter));
	refcount_inc(&job->users);
	__module_get(THIS_MODULE);
	queue_work(gdr_mapping_queue, &job->work);
	return 0;

put_buffer:
	dma_buf_put(job->buf);
	return ret;
}

static int gdr_mapping_wait(struct gdr_mapping *job)
{
	long left = wait_for_completion_killable_timeout(&job->done,
							 msecs_to_jiffies(GDR_DMABUF_TIMEOUT_MS));

	if (left > 0)
		return job->ret;
	WRITE_ONCE(job->abandoned, true);
	return left ? -EINTR : -ETIMEDOUT;
}

int gdr_request_dmabuf(struct gdr_dmabuf_args *args)
{
	struct gdr_mapping *job;
	int ret;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (args->reserved)
		return -EINVAL;
	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	INIT_WORK(&job->work, gdr_mapping_run);
	refcount_set(&job->users, 1);
	init_completion(&job->done);
	job->args = *args;

	ret = gdr_mapping_start(job);
	if (!ret)
		ret = gdr_mapping_wait(job);
	if (!ret)
		*args = job->args;
	gdr_mapping_put(job);
	return ret;
}

int gdr_dmabuf_init(void)
{
	gdr_mapping_queue = alloc_workqueue("gdr_dmabuf", WQ_UNBOUND, 0);
	return gdr_mapping_queue ? 0 : -ENOMEM;
}

void gdr_dmabuf_exit(void)
{
	destroy_workqueue(gdr_mapping_queue);
}

#else

int gdr_request_dmabuf(struct gdr_dmabuf_args *args)
{
	return capable(CAP_SYS_ADMIN) ? -EOPNOTSUPP : -EPERM;
}

int gdr_dmabuf_init(void)
{
	return 0;
}

void gdr_dmabuf_exit(void)
{
}

#endif
