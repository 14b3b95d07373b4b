// SPDX-License-Identifier: GPL-2.0
#include "trace/tracer.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "sys/gdrdev.h"
#include "util/units.h"

_Static_assert((int)CALL_INVALIDATE == GDR_CALL_INVALIDATE &&
		       (int)CALL_PROBES_CHANGED == GDR_CALL_PROBES_CHANGED,
	       "calls are numbered as the module numbers them");

struct target {
	enum call_kind kind;
	const char *function;
};

/*
 * acquire is probed last, so that the trace has the end of every region whose start it has. Any of
 * these functions may be missing.
 */
static const struct target nvidia_client[] = {
	{ CALL_RELEASE, "nv_mem_release" },
	{ CALL_REVOKE, "nv_get_p2p_free_callback" },
	{ CALL_PUT_PAGES, "nv_mem_put_pages" },
	{ CALL_PUT_PAGES, "nv_mem_put_pages_nc" },
	{ CALL_DMA_UNMAP, "nv_dma_unmap" },
	{ CALL_DMA_MAP, "nv_dma_map" },
	{ CALL_GET_PAGES, "nv_mem_get_pages" },
	{ CALL_GET_PAGES, "nv_mem_get_pages_nc" },
	{ CALL_ACQUIRE, "nv_mem_acquire" },
	{ CALL_ACQUIRE, "nv_mem_acquire_nc" },
	{ 0 },
};

static const struct target amd_client[] = {
	{ CALL_RELEASE, "amd_release" },
	{ CALL_PUT_PAGES, "amd_put_pages" },
	{ CALL_DMA_UNMAP, "amd_dma_unmap" },
	{ CALL_DMA_MAP, "amd_dma_map" },
	{ CALL_GET_PAGES, "amd_get_pages" },
	{ CALL_ACQUIRE, "amd_acquire" },
	{ 0 },
};

static const struct target nvidia_driver[] = {
	{ CALL_GPU_FREE, "nvidia_p2p_free_page_table" },
	{ CALL_GPU_FREE, "nvidia_p2p_free_dma_mapping" },
	{ CALL_GPU_UNMAP, "nvidia_p2p_dma_unmap_pages" },
	{ CALL_GPU_UNPIN, "nvidia_p2p_put_pages" },
	{ CALL_GPU_UNPIN_PERSISTENT, "nvidia_p2p_put_pages_persistent" },
	{ CALL_GPU_MAP, "nvidia_p2p_dma_map_pages" },
	{ CALL_GPU_PIN, "nvidia_p2p_get_pages" },
	{ CALL_GPU_PIN_PERSISTENT, "nvidia_p2p_get_pages_persistent" },
	{ 0 },
};

static const struct target core[] = { { CALL_INVALIDATE, "ib_invalidate_peer_memory" }, { 0 } };

/*
 * Returns 0 if the probe is armed, -errno if the request failed, or a positive errno for why it is
 * not armed.
 */
static int add_probe(const struct tracer *tracer, enum call_kind kind, const char *module,
		     const char *function)
{
	struct gdr_probe_args args = { .kind = kind };
	int ret;

	if (snprintf(args.symbol, sizeof(args.symbol), "%s:%s", module, function) >=
	    (int)sizeof(args.symbol))
		return -ENAMETOOLONG;
	ret = gdrdev_query(tracer->fd, GDR_IOC_PROBE, &args);
	return ret ? ret : (int)args.error;
}

static bool add_probes(const struct tracer *tracer, const char *module, const struct target *target)
{
	bool armed = false;

	for (; target->function; target++)
		armed |= !add_probe(tracer, target->kind, module, target->function);
	return armed;
}

/* acquire is probed last here too. */
static void add_found_callbacks(const struct tracer *tracer, const struct peer_client *client)
{
	for (size_t i = client->callbacks.len; i--;) {
		strings parts = text_split(client->callbacks.at[i], ":");

		if (parts.len == 2)
			add_probe(tracer, CALL_ACQUIRE + i, parts.at[0], parts.at[1]);
	}
}

static size_t clients_of(const struct node *node, const struct gdr_client_args *args)
{
	size_t n = 0;

	list_each(client, &node->peermem.details)
		n += text_is(client->module, args->module);
	return args->nr_registered ? args->nr_registered : MAX(n, 1);
}

static void read_clients(struct tracer *tracer)
{
	struct gdr_client_args args = { 0 };

	tracer->nr_traced = tracer->nr_clients = 0;
	for (; args.slot < TRACED_CLIENTS_MAX && !gdrdev_query(tracer->fd, GDR_IOC_CLIENT, &args);
	     args.slot++) {
		struct traced_client *client = &tracer->clients[tracer->nr_traced];

		if (!args.armed)
			continue;
		*client = (struct traced_client){ .kinds = args.armed };
		memcpy(client->module, args.module, sizeof(client->module));
		if (args.nr_registered)
			client->invalidates = args.facts & GDR_CLIENT_INVALIDATES ? ANSWER_YES :
										    ANSWER_NO;
		tracer->nr_traced++;
		tracer->nr_clients += clients_of(tracer->node, &args);
	}
}

static const char *why_refused(int ret)
{
	switch (ret) {
	case -ENOENT:
		return "gdr.ko is not loaded";
	case -ENOTTY:
		return "the loaded gdr.ko is too old to trace; reload it";
	case -EOPNOTSUPP:
		return "this kernel has no kprobes (CONFIG_KRETPROBES), or cannot read a probed "
		       "function's arguments";
	case -EACCES:
	case -EPERM:
		return "tracing needs CAP_SYS_ADMIN on the host, and a kernel that is not in "
		       "lockdown=confidentiality mode";
	default:
		return fmt("/dev/gdr: %s", errno_text(-ret));
	}
}

const char *tracer_open(struct tracer *tracer, const struct node *node)
{
	const char *exporters[] = { "ib_core", "ib_uverbs", node->peermem.exporter.text };
	struct gdr_trace_args args = { 0 };
	int ret;

	*tracer = (struct tracer){ .fd = gdrdev_open(), .node = node };
	ret = tracer->fd < 0 ? tracer->fd : gdrdev_query(tracer->fd, GDR_IOC_TRACE, &args);
	if (ret) {
		tracer_close(tracer);
		return why_refused(ret);
	}
	tracer->record_bytes = args.record_bytes;
	for (size_t i = 0; i < ARRAY_SIZE(exporters) && exporters[i]; i++)
		tracer->sees_invalidation |= add_probes(tracer, exporters[i], core);
	add_probes(tracer, "nvidia", nvidia_driver);
	add_probes(tracer, "nvidia_peermem", nvidia_client);
	add_probes(tracer, "nv_peer_mem", nvidia_client);
	add_probes(tracer, "amdgpu", amd_client);
	list_each(client, &node->peermem.details)
		add_found_callbacks(tracer, client);
	read_clients(tracer);
	return NULL;
}

const char *tracer_name_callback(struct tracer *tracer, const char *text)
{
	strings parts = text_split(text, "=:");
	enum call_kind kind = CALL_ACQUIRE;
	const char *module;
	int ret;

	while (parts.len == 3 && kind <= CALL_INVALIDATE &&
	       strcasecmp(parts.at[0], call_kind_name(kind)) != 0)
		kind++;
	if (parts.len != 3 || kind > CALL_INVALIDATE)
		return "expected CALLBACK=MODULE:FUNCTION, where CALLBACK is acquire, get_pages, "
		       "dma_map, dma_unmap, put_pages, release, revoke or invalidate";
	module = module_name_of(parts.at[1]);
	ret = add_probe(tracer, kind, module, parts.at[2]);
	tracer->sees_invalidation |= kind == CALL_INVALIDATE && !ret;
	read_clients(tracer);
	if (!ret || (ret == ENOENT && !node_module(tracer->node, module)))
		return NULL;
	if (ret == ENOENT)
		return fmt("%s has no such function; see /proc/kallsyms for its functions", module);
	if (ret == -EEXIST)
		return "that function is already probed as another callback";
	return fmt("cannot probe that function: %s", errno_text(abs(ret)));
}

const struct traced_client *tracer_client(const struct tracer *tracer, const char *module)
{
	for (size_t i = 0; i < tracer->nr_traced; i++)
		if (text_is(tracer->clients[i].module, module))
			return &tracer->clients[i];
	return NULL;
}

bool tracer_next(struct tracer *tracer, struct call *call, int timeout_ms)
{
	const struct traced_client *client;
	struct gdr_call raw;

	do {
		if (!gdrdev_read(tracer->fd, &raw, sizeof(raw), tracer->record_bytes, timeout_ms))
			return false;
	} while (raw.record.kind >= NR_CALL_KINDS);
	*call = (struct call){
		.kind = raw.record.kind,
		.start_ns = (int64_t)raw.record.time_ns,
		.duration_ns = (int64_t)raw.duration_ns,
		.lost = (int64_t)raw.record.lost,
		.address = raw.address,
		.bytes = raw.bytes,
		.context = raw.context,
		.ticket = raw.ticket,
		.result = raw.result,
		.pid = (int)raw.pid,
		.thread = raw.thread,
		.has_nic = raw.facts & GDR_CALL_PCI_DEVICE,
		.revocable = raw.facts & GDR_CALL_REVOCABLE,
		.nic = GDRDEV_ADDR(struct pci_addr, raw.device),
	};
	memcpy(call->comm, raw.comm, sizeof(call->comm));
	memcpy(call->module, raw.module, sizeof(call->module));
	if (call->kind == CALL_PROBES_CHANGED)
		read_clients(tracer);
	client = tracer_client(tracer, call->module);
	call->has_release = !client || client->kinds & 1U << CALL_RELEASE;
	return true;
}

int64_t tracer_missed(const struct tracer *tracer)
{
	struct gdr_trace_args args = { 0 };

	return gdrdev_query(tracer->fd, GDR_IOC_TRACE, &args) ? 1 : (int64_t)args.missed;
}

void tracer_close(struct tracer *tracer)
{
	if (tracer->fd >= 0)
		close(tracer->fd);
	tracer->fd = -1;
}
