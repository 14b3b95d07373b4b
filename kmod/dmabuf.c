// SPDX-License-Identifier: GPL-2.0
/*
 * Maps a dma-buf as a NIC would, reports where the addresses point, and unmaps it. An exporter may
 * block for ever, so a worker does the mapping and the caller waits with a time-out.
 */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "addresses.h"
#include "compat/compat.h"
#include "compat/dmabuf.h"
#include "gdr.h"

#ifdef GDR_HAS_DYNAMIC_DMABUF

#define GDR_MAPPING_PAGES (GDR_DMABUF_SEGMENTS_MAX + GDR_PAGES_MAX)

struct gdr_mapping {
	struct work_struct work;
	refcount_t users; /* the caller and the worker */
	struct completion done;
	struct dma_buf *buf;
	struct pci_dev *nic;
	struct gdr_address_space space;
	/* The start of each reported segment, with no bytes, and then the buffer's pages. */
	struct gdr_page *pages;
	unsigned int nr_pages;
	bool abandoned; /* the caller stopped waiting, so no further step is started */
	int ret;
	struct gdr_dmabuf_args args;
};

static struct workqueue_struct *gdr_mapping_queue;

/* Nothing to do: no DMA uses our mapping, and it is about to be unmapped. */
static void gdr_buffer_moves(struct dma_buf_attachment *attach)
{
}

static const struct dma_buf_attach_ops gdr_attach_ops = {
	.allow_peer2peer = true,
	.GDR_DMABUF_MOVE_CALLBACK = gdr_buffer_moves,
};

/* Where the kernel has no revocable importers, even a pinned one must have the callback. */
static const struct dma_buf_attach_ops gdr_pinned_ops = {
	.allow_peer2peer = true,
	.GDR_DMABUF_MOVE_CALLBACK = GDR_HAS_REVOCABLE_IMPORTERS ? NULL : gdr_buffer_moves,
};

static void gdr_copy_segments(struct gdr_mapping *job, struct sg_table *table)
{
	struct gdr_dmabuf_args *args = &job->args;
	u64 left = args->bytes;
	struct scatterlist *sg;
	unsigned int i;

	args->nr_segments = table->nents;
	job->nr_pages = GDR_DMABUF_SEGMENTS_MAX;
	for_each_sg(table->sgl, sg, table->nents, i) {
		u64 address = sg_dma_address(sg), bytes = sg_dma_len(sg), at;

		if (i < GDR_DMABUF_SEGMENTS_MAX)
			args->segments[i] = (struct gdr_segment){ address, bytes };
		for (at = 0; at < bytes && left && job->nr_pages < GDR_MAPPING_PAGES;
		     at += PAGE_SIZE) {
			u32 part = min3(bytes - at, left, (u64)PAGE_SIZE);

			job->pages[job->nr_pages++] = (struct gdr_page){ address + at, 0, part };
			left -= part;
		}
	}
	/* Spare places repeat the first segment, so that only mapped addresses are looked up. */
	for (i = 0; i < GDR_DMABUF_SEGMENTS_MAX; i++)
		job->pages[i].address = args->segments[i < table->nents ? i : 0].address;
}

/* Contiguous IOVAs can map to any physical pages, so each page is looked up. */
static void gdr_locate_pages(struct gdr_mapping *job)
{
	struct gdr_dmabuf_args *args = &job->args;
	unsigned int i;

	gdr_space_translate_stopped(&job->space, job->pages, job->nr_pages);
	for (i = 0; i < job->nr_pages; i++) {
		const struct gdr_page *page = &job->pages[i];
		u32 place = gdr_space_locate(&job->space, page);

		if (i < GDR_DMABUF_SEGMENTS_MAX && i < args->nr_segments) {
			args->segments[i].physical = page->physical;
			args->segments[i].place = place;
		}
		args->place_bytes[place] += page->bytes;
		args->iova_bytes += page->physical ? page->bytes : 0;
		cond_resched();
	}
}

static bool gdr_lock_buffer(struct gdr_mapping *job)
{
	for (; !READ_ONCE(job->abandoned); msleep(20))
		if (dma_resv_trylock(job->buf->resv))
			return true;
	return false;
}

static void gdr_step_failed(struct gdr_mapping *job, u32 step, long ret)
{
	job->args.step = step;
	job->args.error = -ret;
}

/*
 * A dynamic importer pins nothing, since pinning could itself move the buffer. The reservation lock
 * is dropped for the look-up: the IOMMU keeps our mapping even if the buffer moves meanwhile.
 */
static void gdr_map_locked(struct gdr_mapping *job, struct dma_buf_attachment *attach)
{
	bool pins = job->args.flags & (GDR_DMABUF_PINNED | GDR_DMABUF_REVOCABLE);
	int ret = pins ? dma_buf_pin(attach) : 0;
	struct sg_table *table;

	if (ret) {
		gdr_step_failed(job, GDR_DMABUF_PIN, ret);
		return;
	}
	table = dma_buf_map_attachment(attach, DMA_BIDIRECTIONAL);
	if (IS_ERR(table)) {
		gdr_step_failed(job, GDR_DMABUF_MAP, PTR_ERR(table));
	} else {
		gdr_copy_segments(job, table);
		dma_resv_unlock(job->buf->resv);
		gdr_locate_pages(job);
		dma_resv_lock(job->buf->resv, NULL);
		dma_buf_unmap_attachment(attach, table, DMA_BIDIRECTIONAL);
	}
	if (pins)
		dma_buf_unpin(attach);
}

static void gdr_attach_and_map(struct gdr_mapping *job)
{
	struct gdr_dmabuf_args *args = &job->args;
	struct dma_buf_attachment *attach;

	attach = dma_buf_dynamic_attach(job->buf, &job->nic->dev,
					args->flags & GDR_DMABUF_PINNED ? &gdr_pinned_ops :
									  &gdr_attach_ops,
					NULL);
	if (IS_ERR(attach)) {
		gdr_step_failed(job, GDR_DMABUF_ATTACH, PTR_ERR(attach));
		return;
	}
	if (attach->peer2peer)
		args->facts |= GDR_DMABUF_PEER2PEER;
	if (gdr_lock_buffer(job)) {
		gdr_map_locked(job, attach);
		dma_resv_unlock(job->buf->resv);
	}
	dma_buf_detach(job->buf, attach);
}

/* An exporter may keep a mapping until the detach, so what is left is counted only after that. */
static int gdr_map_as_nic(struct gdr_mapping *job)
{
	int ret = READ_ONCE(job->abandoned) ? -EBUSY : gdr_space_lock(&job->space, job->nic);
	bool check_unmap = job->args.flags & GDR_DMABUF_CHECK_UNMAP;

	if (ret)
		return ret;
	if (job->space.domain)
		job->args.facts |= GDR_DMABUF_TRANSLATED;
	if (GDR_DMABUF_CORE_PINS)
		job->args.facts |= GDR_DMABUF_ALWAYS_PINNED;
	if (check_unmap && job->space.only_live_mappings)
		ret = -EPROTONOSUPPORT;
	else
		gdr_attach_and_map(job);
	if (!ret && check_unmap)
		job->args.left_bytes = gdr_space_count_left(&job->space, job->pages, job->nr_pages);
	gdr_space_unlock(&job->space, job->nic);
	return ret;
}

static void gdr_mapping_put(struct gdr_mapping *job)
{
	if (!refcount_dec_and_test(&job->users))
		return;
	kvfree(job->pages);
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
	int ret = 0;

	if (job->args.flags & GDR_DMABUF_PROVIDER)
		ret = gdr_space_set_provider(&job->space, &job->args.provider);
	if (ret)
		return ret;
	job->pages = kvcalloc(GDR_MAPPING_PAGES, sizeof(*job->pages), GFP_KERNEL | __GFP_NOWARN);
	if (!job->pages)
		return -ENOMEM;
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
	if (args->reserved ||
	    (args->flags & GDR_DMABUF_PINNED && args->flags & GDR_DMABUF_REVOCABLE))
		return -EINVAL;
	if (args->flags & GDR_DMABUF_REVOCABLE && !GDR_HAS_REVOCABLE_IMPORTERS)
		return -EOPNOTSUPP;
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
