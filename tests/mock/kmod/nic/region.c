// SPDX-License-Identifier: GPL-2.0
/* Memory regions: their keys, and DMA through them. Host and peer memory are registered here. */
#include "nic.h"

#include <linux/dma-buf.h>
#include <linux/dma-resv.h>

#include "../peer_api.h"

static DEFINE_XARRAY_ALLOC1(regions);

static void region_lock(struct region *region)
{
#ifdef HAVE_DMABUF_REGIONS
	if (region->dmabuf) {
		dma_resv_lock(region->dmabuf->attach->dmabuf->resv, NULL);
		return;
	}
#endif
	mutex_lock(&region->lock);
}

static void region_unlock(struct region *region)
{
#ifdef HAVE_DMABUF_REGIONS
	if (region->dmabuf) {
		dma_resv_unlock(region->dmabuf->attach->dmabuf->resv);
		return;
	}
#endif
	mutex_unlock(&region->lock);
}

static int load_segments(struct region *region, struct scatterlist *segments, unsigned int count,
			 u64 skip)
{
	struct scatterlist *segment;
	unsigned int i;
	u64 bytes = 0;

	for_each_sg(segments, segment, count, i)
		bytes += sg_dma_len(segment);
	if (bytes < skip + region->bytes)
		return -EINVAL;
	region->segments = segments;
	region->nr_segments = count;
	region->skip = skip;
	return 0;
}

int region_load_umem(struct region *region)
{
	struct ib_umem *umem = region->umem;

	return load_segments(region, umem_segments(umem), umem_nr_segments(umem),
			     ib_umem_offset(umem));
}

static int dma_locked(struct region *region, u64 offset, u32 bytes,
		      enum dma_data_direction direction)
{
	struct engine *engine = &container_of(region->ib.device, struct nic, ib)->engine;
	struct scatterlist *segment;
	unsigned int i;

	if (!region->segments && (!region->remaps || dmabuf_map(region)))
		return -EFAULT;
	offset += region->skip;
	engine_begin(engine);
	for_each_sg(region->segments, segment, region->nr_segments, i) {
		u32 skipped = min_t(u64, offset, sg_dma_len(segment));
		u32 taken = min(bytes, sg_dma_len(segment) - skipped);

		if (taken && engine_add(engine, sg_dma_address(segment) + skipped, taken))
			return -E2BIG;
		offset -= skipped;
		bytes -= taken;
	}
	return engine_run(engine, direction);
}

int region_dma(struct region *region, u64 address, u32 bytes, enum dma_data_direction direction)
{
	int ret;

	region_lock(region);
	ret = dma_locked(region, address - region->start, bytes, direction);
	region_unlock(region);
	return ret;
}

struct region *region_find(struct ib_pd *pd, const struct ib_sge *range, int access)
{
	struct region *region = xa_load(&regions, range->lkey);

	if (!region || region->ib.pd != pd || (region->access & access) != access)
		return NULL;
	if (range->length > region->bytes ||
	    range->addr - region->start > region->bytes - range->length)
		return NULL;
	return region;
}

struct region *region_new(struct ib_pd *pd, u64 start, u64 bytes, int access)
{
	struct region *region = kzalloc(sizeof(*region), GFP_KERNEL);

	if (!region)
		return NULL;
	region->ib.device = pd->device;
	region->ib.pd = pd;
	/* As mlx5 does. ib_core leaves these to the driver for a dma-buf, and in older kernels. */
	region->ib.iova = start;
	region->ib.length = bytes;
	region->start = start;
	region->bytes = bytes;
	region->access = access;
	mutex_init(&region->lock);
	return region;
}

static void region_destroy(struct region *region)
{
	if (region->peer)
		peer_region_put(region->peer);
	ib_umem_release(region->umem);
	kfree(region);
}

struct ib_mr *region_publish(struct region *region, int ret)
{
	static u32 next_key;

	if (!ret)
		ret = xa_alloc_cyclic(&regions, &region->ib.lkey, region, xa_limit_31b, &next_key,
				      GFP_KERNEL);
	if (ret < 0) {
		region_destroy(region);
		return ERR_PTR(ret);
	}
	region->ib.rkey = region->ib.lkey;
	return &region->ib;
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	mutex_lock(&fabric_lock);
	xa_erase(&regions, mr->lkey);
	mutex_unlock(&fabric_lock);
	region_destroy(container_of(mr, struct region, ib));
	return 0;
}

static int start_dma(void *region, struct scatterlist *segments, unsigned int count, u64 skip)
{
	return load_segments(region, segments, count, skip);
}

static void stop_dma(void *owner)
{
	struct region *region = owner;

	region_lock(region);
	region->segments = NULL;
	region_unlock(region);
}

static int get_peer_memory(struct region *region, u64 address)
{
	static const struct peer_nic_ops ops = { start_dma, stop_dma };
	struct peer_region *peer;

	peer = peer_region_get(region->ib.device->dma_device, address, region->bytes,
			       ib_access_writable(region->access), &ops, region);
	if (IS_ERR_OR_NULL(peer))
		return peer ? PTR_ERR(peer) : -EFAULT;
	region->peer = peer;
	return 0;
}

/* As in OFED, the clients are asked only about an address that cannot be pinned. */
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 address, u64 bytes, u64 start, int access,
				 DMAH_ARGUMENT struct ib_udata *udata)
{
	struct region *region = region_new(pd, start, bytes, access);
	struct ib_umem *umem;

	if (!region)
		return ERR_PTR(-ENOMEM);
	umem = ib_umem_get_va(pd->device, address, bytes, access);
	if (umem == ERR_PTR(-EFAULT))
		return region_publish(region, get_peer_memory(region, address));
	if (IS_ERR(umem))
		return region_publish(region, PTR_ERR(umem));
	region->umem = umem;
	return region_publish(region, region_load_umem(region));
}

const struct ib_device_ops region_ops = { .reg_user_mr = reg_user_mr, .dereg_mr = dereg_mr };
