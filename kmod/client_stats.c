// SPDX-License-Identifier: GPL-2.0
/* Each client's counts while a trace runs, so that a process other than the tracer can ask. */
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "trace.h"

#define GDR_ACCOUNTS 32
#define GDR_REGIONS 4096

struct gdr_region {
	struct gdr_client_args *account;
	u64 context, ticket, bytes, since_ns;
	bool mapped, invalidated;
	bool ended; /* its slot is free, but the invalidation that ended it has yet to return */
};

struct gdr_stats {
	struct gdr_client_args accounts[GDR_ACCOUNTS];
	struct gdr_region regions[GDR_REGIONS];
	unsigned int nr_accounts, nr_regions;
	bool overflowed;
};

/*
 * Guards the regions and the counts; gdr_trace_lock guards the rest. Innermost in the lock order.
 */
static DEFINE_RAW_SPINLOCK(gdr_stats_lock);
static struct gdr_stats *gdr_stats;

int gdr_stats_open(void)
{
	gdr_stats = kvzalloc(sizeof(*gdr_stats), GFP_KERNEL | __GFP_NOWARN);
	return gdr_stats ? 0 : -ENOMEM;
}

void gdr_stats_close(void)
{
	kvfree(gdr_stats);
	gdr_stats = NULL;
}

struct gdr_client_args *gdr_stats_account(const char *module)
{
	struct gdr_client_args *account = gdr_stats->accounts;

	for (; account < gdr_stats->accounts + gdr_stats->nr_accounts; account++)
		if (!strcmp(account->module, module))
			return account;
	if (gdr_stats->nr_accounts == GDR_ACCOUNTS)
		return NULL;
	gdr_stats->nr_accounts++;
	strscpy(account->module, module, sizeof(account->module));
	return account;
}

/*
 * The core's invalidation is matched by ticket, since it names no client; every other call by
 * context. By the time a call returns, a newer region may have reused its context, so regions that
 * began after the call did are skipped.
 */
static struct gdr_region *gdr_region_find(struct gdr_client_args *account,
					  const struct gdr_call *call)
{
	struct gdr_region *region = gdr_stats->regions, *found = NULL;

	for (; region < gdr_stats->regions + gdr_stats->nr_regions; region++)
		if ((account ? region->account == account && region->context == call->context :
			       region->ticket == call->ticket) &&
		    region->since_ns <= call->record.time_ns &&
		    (!found || found->since_ns < region->since_ns))
			found = region;
	return found;
}

static void gdr_region_end(struct gdr_region *region)
{
	if (region->mapped && !region->ended) {
		region->account->live--;
		region->account->live_bytes -= region->bytes;
	}
	region->ended = true;
}

static void gdr_region_add(struct gdr_client_args *account, const struct gdr_call *call)
{
	unsigned int i = 0;

	while (i < gdr_stats->nr_regions && !gdr_stats->regions[i].ended)
		i++;
	if (i == GDR_REGIONS) {
		gdr_stats->overflowed = true;
		return;
	}
	gdr_stats->nr_regions = max(gdr_stats->nr_regions, i + 1);
	gdr_stats->regions[i] = (struct gdr_region){
		.account = account,
		.context = call->context,
		.ticket = call->ticket,
		.bytes = call->bytes,
		.since_ns = call->record.time_ns,
	};
}

static void gdr_region_follow(struct gdr_region *region, const struct gdr_call *call)
{
	struct gdr_client_args *account = region->account;
	u32 kind = call->record.kind;

	if (kind == GDR_CALL_DMA_MAP && !call->result && !region->mapped && !region->ended) {
		region->mapped = true;
		account->registrations++;
		account->bytes += region->bytes;
		account->live++;
		account->live_bytes += region->bytes;
	} else if (kind == GDR_CALL_REVOKE || kind == GDR_CALL_INVALIDATE) {
		account->invalidations += !region->invalidated;
		region->invalidated = true;
	} else if (kind == GDR_CALL_PUT_PAGES || kind == GDR_CALL_RELEASE) {
		gdr_region_end(region);
	}
}

void gdr_stats_note(struct gdr_client_args *account, const struct gdr_call *call)
{
	u32 kind = call->record.kind;
	struct gdr_region *region;
	unsigned long flags;

	if (!account && kind != GDR_CALL_INVALIDATE)
		return;
	raw_spin_lock_irqsave(&gdr_stats_lock, flags);
	if (kind == GDR_CALL_ACQUIRE) {
		account->declined += call->result <= 0;
	} else if ((kind == GDR_CALL_GET_PAGES || kind == GDR_CALL_DMA_MAP) && call->result) {
		account->failures++;
	} else if (kind == GDR_CALL_GET_PAGES) {
		gdr_region_add(account, call);
	} else {
		region = gdr_region_find(account, call);
		if (region)
			gdr_region_follow(region, call);
	}
	raw_spin_unlock_irqrestore(&gdr_stats_lock, flags);
}

const struct gdr_client_args *gdr_stats_read(struct gdr_client_args *args)
{
	const struct gdr_client_args *account;
	u32 slot = args->slot;

	if (!gdr_stats || slot >= gdr_stats->nr_accounts)
		return NULL;
	account = &gdr_stats->accounts[array_index_nospec(slot, GDR_ACCOUNTS)];
	raw_spin_lock_irq(&gdr_stats_lock);
	*args = *account;
	if (gdr_stats->overflowed)
		args->facts |= GDR_CLIENT_INEXACT;
	raw_spin_unlock_irq(&gdr_stats_lock);
	args->slot = slot;
	return account;
}
