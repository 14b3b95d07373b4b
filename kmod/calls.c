// SPDX-License-Identifier: GPL-2.0
/*
 * The probes' handlers: from a function's registers to a record. A user may name the wrong
 * function, so no argument is trusted to be a pointer.
 */
#include <linux/device.h>
#include <linux/pci.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/siphash.h>

#include "compat/probing.h"
#include "gdr.h"
#include "trace.h"

GDR_DEFINE_CHANNEL(gdr_call_channel, struct gdr_call, 8192);
atomic64_t gdr_calls_missed;
static siphash_key_t gdr_hash_key;
static gdr_discovered_fn *gdr_discovered __read_mostly;

/* The position of each argument, counted from 1; 0 if the function has no such argument. */
struct gdr_signature {
	u8 address, bytes, context, ticket, device, callback;
	u8 context_out; /* points to where the function leaves the context */
	u8 table_out, count_out; /* likewise for the segments of a mapping, and their number */
	bool is_void;
};

static const struct gdr_signature gdr_signatures[] = {
	[GDR_CALL_REGISTER] = { .context_out = 1, .callback = 2 },
	[GDR_CALL_ACQUIRE] = { .address = 1, .bytes = 2, .context_out = 5 },
	[GDR_CALL_GET_PAGES] = { .address = 1, .bytes = 2, .context = 6, .ticket = 7 },
	[GDR_CALL_DMA_MAP] = { .context = 2, .device = 3, .table_out = 1, .count_out = 5 },
	[GDR_CALL_DMA_UNMAP] = { .context = 2, .device = 3 },
	[GDR_CALL_PUT_PAGES] = { .context = 2, .is_void = true },
	[GDR_CALL_RELEASE] = { .context = 1, .is_void = true },
	[GDR_CALL_REVOKE] = { .context = 1, .is_void = true },
	[GDR_CALL_INVALIDATE] = { .ticket = 2 },
	[GDR_CALL_GPU_PIN] = { .address = 3, .bytes = 4, .context_out = 5, .callback = 6 },
	[GDR_CALL_GPU_PIN_PERSISTENT] = { .address = 1, .bytes = 2, .context_out = 3 },
	[GDR_CALL_GPU_UNPIN] = { .context = 4 },
	[GDR_CALL_GPU_UNPIN_PERSISTENT] = { .context = 2 },
	[GDR_CALL_GPU_MAP] = { .context_out = 3 },
	[GDR_CALL_GPU_UNMAP] = { .context = 3 },
	[GDR_CALL_GPU_FREE] = { .context = 1 },
};

/* Kept from a call's entry to its return. */
struct gdr_active_call {
	struct gdr_probe *probe;
	const void *context_out, *table_out, *count_out;
	struct gdr_call call;
};

static unsigned long gdr_argument(struct pt_regs *regs, u8 number)
{
	return number ? gdr_kernel_argument(regs, number - 1) : 0;
}

static u64 gdr_hash(unsigned long value)
{
	return siphash_1u64(value, &gdr_hash_key);
}

/* A PCI function's name is its address. */
static bool gdr_read_device(const struct device *dev, struct gdr_pci_addr *addr)
{
	unsigned int domain, bus, slot, function;
	const char *name;
	char text[16] = "";
	const void *type;

	if (gdr_peek(&type, &dev->bus, sizeof(type)) || type != &pci_bus_type ||
	    gdr_peek(&name, &dev->kobj.name, sizeof(name)) ||
	    gdr_peek(text, name, sizeof(text) - 1) ||
	    sscanf(text, "%x:%x:%x.%x", &domain, &bus, &slot, &function) != 4)
		return false;
	addr->domain = domain;
	addr->bus = bus;
	addr->devfn = PCI_DEVFN(slot, function);
	return true;
}

/* On x86 this runs in a breakpoint trap, which counts as an NMI: it may take no lock. */
static int gdr_call_enter(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct gdr_active_call *active = (void *)ri->data;
	struct kretprobe *rp = gdr_kretprobe_of(ri);
	struct gdr_call *call = &active->call;
	const struct gdr_signature *signature;

	if (!rp || gdr_in_nmi(regs)) {
		atomic64_inc(&gdr_calls_missed);
		return 1;
	}
	memset(active, 0, sizeof(*active));
	active->probe = container_of(rp, struct gdr_probe, rp);
	call->record.kind = active->probe->kind;
	signature = &gdr_signatures[call->record.kind];
	active->context_out = (const void *)gdr_argument(regs, signature->context_out);
	active->table_out = (const void *)gdr_argument(regs, signature->table_out);
	active->count_out = (const void *)gdr_argument(regs, signature->count_out);
	call->address = gdr_argument(regs, signature->address);
	call->bytes = gdr_argument(regs, signature->bytes);
	if (signature->context)
		call->context = gdr_hash(gdr_argument(regs, signature->context));
	if (signature->ticket)
		call->ticket = gdr_hash(gdr_argument(regs, signature->ticket));
	if (gdr_argument(regs, signature->callback))
		call->facts |= GDR_CALL_REVOCABLE;
	if (signature->device &&
	    gdr_read_device((const void *)gdr_argument(regs, signature->device), &call->device))
		call->facts |= GDR_CALL_PCI_DEVICE;

	call->record.time_ns = ktime_get_mono_fast_ns();
	return 0;
}

static bool gdr_call_adapt(const struct gdr_stream *stream, struct gdr_record *record, void *data)
{
	container_of(record, struct gdr_call, record)->pid =
		task_tgid_nr_ns(current, ns_of_pid(stream->pid));
	return true;
}

static void gdr_client_registered(const struct gdr_active_call *active, struct pt_regs *regs)
{
	struct gdr_peer_client client;

	if (regs_return_value(regs) && !gdr_peek(&client, active->context_out, sizeof(client)))
		gdr_discovered(&client, active->call.facts & GDR_CALL_REVOCABLE);
}

static int gdr_call_return(struct kretprobe_instance *ri, struct pt_regs *regs)
{
	struct gdr_active_call *active = (void *)ri->data;
	struct gdr_call *call = &active->call;
	u64 now = ktime_get_mono_fast_ns();
	u32 kind = call->record.kind;
	unsigned long context;

	if (kind == GDR_CALL_REGISTER) {
		gdr_client_registered(active, regs);
		return 0;
	}
	call->duration_ns = now - min(now, call->record.time_ns);
	if (!gdr_signatures[kind].is_void)
		call->result = (int)regs_return_value(regs);
	if (active->context_out && (kind == GDR_CALL_ACQUIRE ? call->result > 0 : !call->result) &&
	    !gdr_peek(&context, active->context_out, sizeof(context)))
		call->context = gdr_hash(context);
	call->thread = (u32)gdr_hash(task_pid_nr(current));
	strscpy(call->comm, current->comm, sizeof(call->comm));
	memcpy(call->module, active->probe->module, sizeof(call->module));

	if (active->table_out && !call->result)
		gdr_own_mapping_note(call, active->table_out, active->count_out);
	gdr_stats_note(active->probe->account, call);
	gdr_publish(&gdr_call_channel, &call->record, gdr_call_adapt, NULL);
	return 0;
}

void gdr_calls_prepare(struct kretprobe *rp)
{
	rp->entry_handler = gdr_call_enter;
	rp->handler = gdr_call_return;
	rp->data_size = sizeof(struct gdr_active_call);
}

void gdr_calls_init(gdr_discovered_fn *discovered)
{
	gdr_discovered = discovered;
	get_random_bytes(&gdr_hash_key, sizeof(gdr_hash_key));
}
