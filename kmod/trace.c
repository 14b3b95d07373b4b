// SPDX-License-Identifier: GPL-2.0
/*
 * The set of probes. It exists only while someone traces. Probes are kept by name, never by
 * address, so that one can only ever land on a function's entry, and can outlive its module.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/probing.h"
#include "gdr.h"
#include "trace.h"

#define GDR_PROBES_MAX 128
#define GDR_REGISTER_CLIENT "ib_register_peer_memory_client"

/*
 * Guards the tracers, the probes and whether the clients' counts exist. Taken inside the module
 * notifier chain's lock, and outside kprobes' own locks. No probe handler takes it.
 */
static DEFINE_MUTEX(gdr_trace_lock);
static LIST_HEAD(gdr_probes);
static unsigned int gdr_nr_tracers, gdr_nr_probes;

/*
 * Clients that a handler saw register. They wait here until a context that may sleep probes them.
 */
struct gdr_discovery {
	struct gdr_peer_client client;
	bool invalidates;
};

static DEFINE_RAW_SPINLOCK(gdr_discovery_lock);
static struct gdr_discovery gdr_discoveries[8];
static unsigned int gdr_nr_discoveries;

/* The callbacks sleep, so many more can be in flight than there are CPUs. */
static u32 gdr_probe_slots(void)
{
	return clamp(2 * num_online_cpus(), 128U, 1024U);
}

static u64 gdr_probe_missed(const struct gdr_probe *probe)
{
	return (u64)READ_ONCE(probe->rp.nmissed) + READ_ONCE(probe->rp.kp.nmissed);
}

static u64 gdr_trace_missed(void)
{
	u64 missed = atomic64_read(&gdr_calls_missed);
	struct gdr_probe *probe;

	list_for_each_entry(probe, &gdr_probes, node)
		if (!probe->error)
			missed += gdr_probe_missed(probe);
	return missed;
}

static void gdr_anchor_passed(struct kprobe *anchor, struct pt_regs *regs, unsigned long flags)
{
}

/* Returns whether it went from not armed to armed. */
static bool gdr_probe_arm(struct gdr_probe *probe)
{
	if (!probe->error)
		return false;
	if (GDR_PROBES_NEED_ANCHOR) {
		memset(&probe->anchor, 0, sizeof(probe->anchor));
		probe->anchor.symbol_name = probe->symbol;
		probe->anchor.post_handler = gdr_anchor_passed;
		probe->error = register_kprobe(&probe->anchor);
		if (probe->error)
			return false;
	}
	memset(&probe->rp, 0, sizeof(probe->rp));
	probe->rp.kp.symbol_name = probe->symbol;
	probe->rp.maxactive = gdr_probe_slots();
	gdr_calls_prepare(&probe->rp);
	probe->error = register_kretprobe(&probe->rp);
	if (GDR_PROBES_NEED_ANCHOR && probe->error)
		unregister_kprobe(&probe->anchor);
	return !probe->error;
}

static bool gdr_probe_in(const struct gdr_probe *probe, const struct module *mod)
{
	return !probe->error && (!mod || within_module((unsigned long)probe->rp.kp.addr, mod));
}

/*
 * Disarms the probes in @mod, or all if it is NULL. Afterwards none of their handlers runs, not
 * even for a call that is still sleeping.
 */
static bool gdr_probes_disarm(const struct module *mod)
{
	static struct kretprobe *batch[GDR_PROBES_MAX];
	static struct kprobe *anchors[GDR_PROBES_MAX];
	struct gdr_probe *probe;
	int i, n = 0;

	list_for_each_entry(probe, &gdr_probes, node)
		if (gdr_probe_in(probe, mod))
			batch[n++] = &probe->rp;
	unregister_kretprobes(batch, n);
	for (i = 0; i < n; i++) {
		probe = container_of(batch[i], struct gdr_probe, rp);
		atomic64_add(gdr_probe_missed(probe), &gdr_calls_missed);
		probe->error = -ENOENT;
		anchors[i] = &probe->anchor;
	}
	if (GDR_PROBES_NEED_ANCHOR)
		unregister_kprobes(anchors, n);
	return n;
}

static void gdr_probes_changed(const char *module)
{
	struct gdr_call call = { .record.kind = GDR_CALL_PROBES_CHANGED };
	struct gdr_probe *probe;

	list_for_each_entry(probe, &gdr_probes, node)
		if (probe->account && !probe->error && !strcmp(probe->module, module))
			call.result |= BIT(probe->kind);
	call.record.time_ns = ktime_get_ns();
	strscpy(call.module, module, sizeof(call.module));
	gdr_publish(&gdr_call_channel, &call.record, NULL, NULL);
}

static struct gdr_probe *gdr_probe_add(u32 kind, const char *symbol)
{
	const char *colon = strchr(symbol, ':');
	struct gdr_probe *probe;

	list_for_each_entry(probe, &gdr_probes, node) {
		if (strcmp(probe->symbol, symbol))
			continue;
		gdr_probe_arm(probe);
		return probe->kind == kind ? probe : ERR_PTR(-EEXIST);
	}
	if (gdr_nr_probes == GDR_PROBES_MAX)
		return ERR_PTR(-ENOSPC);
	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->kind = kind;
	probe->error = -ENOENT;
	strscpy(probe->symbol, symbol, sizeof(probe->symbol));
	if (colon)
		memcpy(probe->module, symbol, min_t(size_t, colon - symbol, GDR_NAME_MAX - 1));
	if (kind >= GDR_CALL_ACQUIRE && kind <= GDR_CALL_REVOKE) {
		probe->account = gdr_stats_account(probe->module);
		if (!probe->account) {
			kfree(probe);
			return ERR_PTR(-ENOSPC);
		}
	}
	list_add_tail(&probe->node, &gdr_probes);
	gdr_nr_probes++;
	gdr_probe_arm(probe);
	return probe;
}

/* Returns NULL unless a function of a module begins at @address, and can be probed. */
static struct gdr_probe *gdr_probe_callback(u32 kind, unsigned long address)
{
	char symbol[GDR_SYMBOL_MAX];
	struct gdr_probe *probe;

	if (!gdr_symbol_at(address, symbol))
		return NULL;
	probe = gdr_probe_add(kind, symbol);
	return IS_ERR(probe) ? NULL : probe;
}

static void gdr_probe_client(const struct gdr_discovery *found)
{
	const struct gdr_peer_client *client = &found->client;
	struct gdr_client_args *account;
	struct gdr_probe *acquire;

	/*
	 * acquire is probed last, so that the trace has the end of every region whose start it has.
	 */
	gdr_probe_callback(GDR_CALL_RELEASE, client->release);
	gdr_probe_callback(GDR_CALL_PUT_PAGES, client->put_pages);
	gdr_probe_callback(GDR_CALL_DMA_UNMAP, client->dma_unmap);
	gdr_probe_callback(GDR_CALL_DMA_MAP, client->dma_map);
	gdr_probe_callback(GDR_CALL_GET_PAGES, client->get_pages);
	acquire = gdr_probe_callback(GDR_CALL_ACQUIRE, client->acquire);
	if (!acquire)
		return;
	account = acquire->account;
	if (!account->nr_registered++) {
		strscpy(account->name, client->name, sizeof(account->name));
		strscpy(account->version, client->version, sizeof(account->version));
	}
	if (found->invalidates)
		account->facts |= GDR_CLIENT_INVALIDATES;
	gdr_probes_changed(acquire->module);
}

static void gdr_probe_discoveries(void)
{
	static struct gdr_discovery taken[ARRAY_SIZE(gdr_discoveries)];
	unsigned int i, n;

	raw_spin_lock_irq(&gdr_discovery_lock);
	n = gdr_nr_discoveries;
	memcpy(taken, gdr_discoveries, sizeof(taken));
	gdr_nr_discoveries = 0;
	raw_spin_unlock_irq(&gdr_discovery_lock);
	for (i = 0; gdr_nr_tracers && i < n; i++)
		gdr_probe_client(&taken[i]);
}

static void gdr_discovery_run(struct work_struct *work)
{
	mutex_lock(&gdr_trace_lock);
	gdr_probe_discoveries();
	mutex_unlock(&gdr_trace_lock);
}

static DECLARE_WORK(gdr_discovery_work, gdr_discovery_run);

static void gdr_trace_discovered(const struct gdr_peer_client *client, bool invalidates)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&gdr_discovery_lock, flags);
	if (gdr_nr_discoveries < ARRAY_SIZE(gdr_discoveries))
		gdr_discoveries[gdr_nr_discoveries++] = (struct gdr_discovery){ *client,
										invalidates };
	else
		atomic64_inc(&gdr_calls_missed);
	raw_spin_unlock_irqrestore(&gdr_discovery_lock, flags);
	schedule_work(&gdr_discovery_work);
}

static void gdr_forget_registrations(const char *module)
{
	struct gdr_probe *probe;

	list_for_each_entry(probe, &gdr_probes, node) {
		if (probe->account && !strcmp(probe->module, module)) {
			probe->account->nr_registered = 0;
			probe->account->facts = 0;
		}
	}
}

/* A module's probes are armed before its loader returns, and disarmed before its text is freed. */
void gdr_trace_module(const struct module *mod, bool live)
{
	struct gdr_probe *probe;
	bool changed = false;

	mutex_lock(&gdr_trace_lock);
	if (live) {
		list_for_each_entry(probe, &gdr_probes, node)
			if (!probe->module[0] || !strcmp(probe->module, mod->name))
				changed |= gdr_probe_arm(probe);
	}
	gdr_probe_discoveries();
	if (!live) {
		changed = gdr_probes_disarm(mod);
		gdr_forget_registrations(mod->name);
	}
	if (changed)
		gdr_probes_changed(mod->name);
	mutex_unlock(&gdr_trace_lock);
}

static void gdr_trace_dismantle(void)
{
	struct gdr_probe *probe, *next;

	gdr_probes_disarm(NULL);
	list_for_each_entry_safe(probe, next, &gdr_probes, node)
		kfree(probe);
	INIT_LIST_HEAD(&gdr_probes);
	gdr_nr_probes = 0;
	atomic64_set(&gdr_calls_missed, 0);
	gdr_stats_close();
}

int gdr_trace_permitted(void)
{
	if (!capable(CAP_SYS_ADMIN) || gdr_kprobes_locked_down())
		return -EPERM;
	return IS_ENABLED(CONFIG_KRETPROBES) && GDR_HAS_KERNEL_ARGUMENTS ? 0 : -EOPNOTSUPP;
}

int gdr_trace_join(struct gdr_stream *stream)
{
	int ret = 0;

	mutex_lock(&gdr_trace_lock);
	if (!gdr_nr_tracers) {
		ret = gdr_stats_open();
		if (!ret)
			ret = PTR_ERR_OR_ZERO(
				gdr_probe_add(GDR_CALL_REGISTER, GDR_REGISTER_CLIENT));
		if (ret)
			gdr_trace_dismantle();
	}
	if (!ret) {
		gdr_nr_tracers++;
		stream->missed_before = gdr_trace_missed();
	}
	mutex_unlock(&gdr_trace_lock);
	return ret;
}

void gdr_trace_leave(void)
{
	mutex_lock(&gdr_trace_lock);
	if (!--gdr_nr_tracers)
		gdr_trace_dismantle();
	mutex_unlock(&gdr_trace_lock);
}

void gdr_query_trace(const struct gdr_stream *stream, struct gdr_trace_args *args)
{
	struct gdr_probe *probe;

	args->record_bytes = gdr_call_channel.record_bytes;
	args->capacity = gdr_call_channel.capacity;
	args->slots = gdr_probe_slots();
	mutex_lock(&gdr_trace_lock);
	list_for_each_entry(probe, &gdr_probes, node)
		args->nr_probes += !probe->error;
	args->missed = gdr_trace_missed() - stream->missed_before;
	mutex_unlock(&gdr_trace_lock);
}

/*
 * The caller's file must be subscribed to the trace. Only another module's functions may be named.
 */
int gdr_request_probe(struct gdr_probe_args *args)
{
	size_t len = strnlen(args->symbol, sizeof(args->symbol));
	const char *colon = memchr(args->symbol, ':', len);
	struct gdr_probe *probe;

	if (gdr_trace_permitted())
		return -EPERM;
	if (args->kind < GDR_CALL_ACQUIRE || args->kind > GDR_CALL_GPU_FREE || args->reserved ||
	    len == sizeof(args->symbol) || !colon || colon == args->symbol || !colon[1] ||
	    colon - args->symbol >= MODULE_NAME_LEN ||
	    !strncmp(args->symbol, KBUILD_MODNAME ":", sizeof(KBUILD_MODNAME)))
		return -EINVAL;
	mutex_lock(&gdr_trace_lock);
	probe = gdr_probe_add(args->kind, args->symbol);
	if (!IS_ERR(probe))
		args->error = -probe->error;
	mutex_unlock(&gdr_trace_lock);
	return PTR_ERR_OR_ZERO(probe);
}

int gdr_query_client(struct gdr_client_args *args)
{
	const struct gdr_client_args *account;
	struct gdr_probe *probe;

	mutex_lock(&gdr_trace_lock);
	account = gdr_stats_read(args);
	list_for_each_entry(probe, &gdr_probes, node)
		if (account && probe->account == account && !probe->error)
			args->armed |= BIT(probe->kind);
	if (account && gdr_trace_missed())
		args->facts |= GDR_CLIENT_INEXACT;
	mutex_unlock(&gdr_trace_lock);
	return account ? 0 : -ENOENT;
}

void gdr_trace_init(void)
{
	gdr_calls_init(gdr_trace_discovered);
}

void gdr_trace_exit(void)
{
	cancel_work_sync(&gdr_discovery_work);
}
