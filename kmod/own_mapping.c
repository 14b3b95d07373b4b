// SPDX-License-Identifier: GPL-2.0
/*
 * Checks what a peer-memory client hands out, for a test that asks about its own buffers. The probe
 * on dma_map only copies the addresses. They are looked up later, when the test asks.
 */
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/scatterlist.h>
#include <linux/sched/signal.h>

#include "addresses.h"
#include "compat/probing.h"
#include "gdr.h"
#include "trace.h"

#define GDR_PAGES_PER_MAPPING (GDR_OWN_MAPPING_BYTES_MAX / PAGE_SIZE)

struct gdr_follower {
	struct list_head node;
	const struct gdr_stream *stream;
	struct pid *process;
	struct gdr_pci_addr examined_nic, latest_nic;
	int latest_error; /* why the latest mapping cannot be examined, or 0 */
	/* The examined pages come first, and no probe touches them. The latest mapping's follow. */
	unsigned int nr_examined, nr_latest;
	struct gdr_page pages[GDR_PAGES_MAX];
};

/* Held for a whole request. Taken outside the NIC's device lock and gdr_follower_lock. */
static DEFINE_MUTEX(gdr_own_mapping_lock);
/* Guards the list and the followers against the probes. Innermost. */
static DEFINE_RAW_SPINLOCK(gdr_follower_lock);
static LIST_HEAD(gdr_followers);

static void gdr_copy_segment(struct gdr_follower *follower, u64 address, u64 bytes)
{
	struct gdr_page *pages = follower->pages + follower->nr_examined;
	u64 at;

	for (at = 0; at < bytes && follower->nr_latest < GDR_PAGES_PER_MAPPING; at += PAGE_SIZE)
		pages[follower->nr_latest++] =
			(struct gdr_page){ address + at, 0, min_t(u64, bytes - at, PAGE_SIZE) };
}

static int gdr_copy_mapping(struct gdr_follower *follower, const struct sg_table *table,
			    const int *nr_segments)
{
	const struct scatterlist *next;
	struct scatterlist segment;
	int count, i;

	follower->nr_latest = 0;
	if (follower->nr_examined > GDR_PAGES_MAX - GDR_PAGES_PER_MAPPING)
		return -ENOSPC;
	if (gdr_peek(&next, &table->sgl, sizeof(table->sgl)) ||
	    gdr_peek(&count, nr_segments, sizeof(count)))
		return -ENOENT;
	for (i = 0; i < min_t(int, count, GDR_PAGES_PER_MAPPING); i++, next++) {
		if (gdr_peek(&segment, next, sizeof(segment)))
			return -ENOENT;
		if (sg_is_chain(&segment)) {
			next = sg_chain_ptr(&segment);
			if (gdr_peek(&segment, next, sizeof(segment)))
				return -ENOENT;
		}
		gdr_copy_segment(follower, sg_dma_address(&segment), sg_dma_len(&segment));
		if (sg_is_last(&segment))
			break;
	}
	return 0;
}

void gdr_own_mapping_note(const struct gdr_call *call, const struct sg_table *table,
			  const int *nr_segments)
{
	struct gdr_follower *follower;
	unsigned long flags;

	if (!(call->facts & GDR_CALL_PCI_DEVICE) || list_empty(&gdr_followers))
		return;
	raw_spin_lock_irqsave(&gdr_follower_lock, flags);
	list_for_each_entry(follower, &gdr_followers, node) {
		if (follower->process != task_tgid(current))
			continue;
		follower->latest_nic = call->device;
		follower->latest_error = gdr_copy_mapping(follower, table, nr_segments);
	}
	raw_spin_unlock_irqrestore(&gdr_follower_lock, flags);
}

static struct gdr_follower *gdr_follower_find(const struct gdr_stream *stream)
{
	struct gdr_follower *follower;

	list_for_each_entry(follower, &gdr_followers, node)
		if (follower->stream == stream)
			return follower;
	return NULL;
}

static void gdr_follower_remove(struct gdr_follower *follower)
{
	if (!follower)
		return;
	raw_spin_lock_irq(&gdr_follower_lock);
	list_del(&follower->node);
	raw_spin_unlock_irq(&gdr_follower_lock);
	put_pid(follower->process);
	kvfree(follower);
}

static int gdr_follower_add(const struct gdr_stream *stream)
{
	struct gdr_follower *follower = kvzalloc(sizeof(*follower), GFP_KERNEL | __GFP_NOWARN);

	if (!follower)
		return -ENOMEM;
	follower->stream = stream;
	follower->process = get_pid(task_tgid(current));
	follower->latest_error = -ENOENT;
	raw_spin_lock_irq(&gdr_follower_lock);
	list_add(&follower->node, &gdr_followers);
	raw_spin_unlock_irq(&gdr_follower_lock);
	return 0;
}

/* Makes the latest mapping's pages examined ones, which puts them out of the probes' reach. */
static int gdr_take_latest(struct gdr_follower *follower)
{
	int ret;

	raw_spin_lock_irq(&gdr_follower_lock);
	ret = follower->latest_error;
	if (!ret && follower->nr_examined &&
	    memcmp(&follower->examined_nic, &follower->latest_nic, sizeof(follower->latest_nic)))
		ret = -EXDEV;
	if (!ret) {
		follower->examined_nic = follower->latest_nic;
		follower->nr_examined += follower->nr_latest;
	}
	follower->latest_error = -ENOENT;
	raw_spin_unlock_irq(&gdr_follower_lock);
	return ret;
}

static void gdr_describe_pages(const struct gdr_address_space *space, struct gdr_page *pages,
			       unsigned int nr_pages, struct gdr_own_mapping_args *args)
{
	struct gdr_page *page;

	gdr_space_translate_stopped(space, pages, nr_pages);
	for (page = pages; page < pages + nr_pages; page++) {
		u32 place = gdr_space_locate(space, page);

		args->place_bytes[place] += page->bytes;
		args->iova_bytes += page->physical ? page->bytes : 0;
		if (place != GDR_PLACE_BAR && !args->stray.bytes)
			args->stray = (struct gdr_segment){ page->address, page->bytes,
							    page->physical, place };
		cond_resched();
	}
}

/* Describes the examined pages from @first on, or counts what is left of them. */
static int gdr_look_at_pages(struct gdr_follower *follower, unsigned int first,
			     struct gdr_own_mapping_args *args)
{
	unsigned int nr_pages = follower->nr_examined - first;
	struct gdr_page *pages = follower->pages + first;
	struct gdr_address_space space = {};
	struct pci_dev *nic;
	int ret = 0;

	if (args->flags & GDR_DMABUF_PROVIDER)
		ret = gdr_space_set_provider(&space, &args->provider);
	nic = ret ? ERR_PTR(ret) : gdr_pci_get(&follower->examined_nic);
	if (IS_ERR(nic))
		return PTR_ERR(nic);
	ret = gdr_space_lock(&space, nic);
	if (ret)
		goto put_nic;
	args->nic = follower->examined_nic;
	args->facts = space.domain ? GDR_DMABUF_TRANSLATED : 0;
	if (space.only_live_mappings)
		ret = -EPROTONOSUPPORT;
	else if (args->action == GDR_OWN_MAPPING_EXAMINE)
		gdr_describe_pages(&space, pages, nr_pages, args);
	else
		args->iova_bytes = gdr_space_count_left(&space, pages, nr_pages);
	gdr_space_unlock(&space, nic);
put_nic:
	pci_dev_put(nic);
	return ret;
}

static int gdr_own_mapping_act(const struct gdr_stream *stream, struct gdr_own_mapping_args *args)
{
	struct gdr_follower *follower = gdr_follower_find(stream);
	unsigned int first;

	if (args->action == GDR_OWN_MAPPING_FOLLOW) {
		gdr_follower_remove(follower);
		return gdr_follower_add(stream);
	}
	if (!follower)
		return -EINVAL;
	first = follower->nr_examined;
	if (args->action == GDR_OWN_MAPPING_EXAMINE)
		return gdr_take_latest(follower) ?: gdr_look_at_pages(follower, first, args);
	return first ? gdr_look_at_pages(follower, 0, args) : 0;
}

/* @stream must be a subscription to the trace. */
int gdr_request_own_mapping(const struct gdr_stream *stream, struct gdr_own_mapping_args *args)
{
	int ret;

	if (!capable(CAP_SYS_ADMIN) || gdr_kprobes_locked_down())
		return -EPERM;
	if (args->reserved || args->action < GDR_OWN_MAPPING_FOLLOW ||
	    args->action > GDR_OWN_MAPPING_COUNT_LEFT)
		return -EINVAL;
	mutex_lock(&gdr_own_mapping_lock);
	ret = gdr_own_mapping_act(stream, args);
	mutex_unlock(&gdr_own_mapping_lock);
	return ret;
}

void gdr_own_mapping_forget(const struct gdr_stream *stream)
{
	mutex_lock(&gdr_own_mapping_lock);
	gdr_follower_remove(gdr_follower_find(stream));
	mutex_unlock(&gdr_own_mapping_lock);
}
