/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the parts of tracing share: trace.c arms, calls.c records, client_stats.c counts,
 * callbacks.c finds names, and own_mapping.c keeps what a test's own dma_map returned.
 */
#ifndef KMOD_TRACE_H
#define KMOD_TRACE_H

#include <linux/kprobes.h>

#include "stream.h"

/* The kind of the probe on ib_register_peer_memory_client(), which makes no record. */
#define GDR_CALL_REGISTER 0

struct gdr_probe {
	struct list_head node;
	struct kretprobe rp;
	struct kprobe anchor; /* see GDR_PROBES_NEED_ANCHOR */
	u32 kind;
	int error; /* 0 while armed */
	struct gdr_client_args *account; /* for a client's own functions, else NULL */
	char module[GDR_NAME_MAX]; /* empty for GDR_CALL_REGISTER, which any module may have */
	char symbol[GDR_SYMBOL_MAX];
};

/* How struct peer_memory_client begins in every RDMA stack that has it. */
struct gdr_peer_client {
	char name[64];
	char version[16];
	unsigned long acquire, get_pages, dma_map, dma_unmap, put_pages, get_page_size, release;
};

struct sg_table;

extern atomic64_t gdr_calls_missed;

/*
 * Gives "module:name" for the symbol of a module that begins at @address, and returns its size.
 * Returns 0 if there is none. It may sleep.
 */
unsigned long gdr_symbol_at(unsigned long address, char symbol[GDR_SYMBOL_MAX]);
/* From a probe's handler, when dma_map has succeeded. Neither pointer is trusted. */
void gdr_own_mapping_note(const struct gdr_call *call, const struct sg_table *table,
			  const int *nr_segments);

/* A handler calls this when a client has registered, so it must not sleep. */
typedef void gdr_discovered_fn(const struct gdr_peer_client *client, bool invalidates);

void gdr_calls_init(gdr_discovered_fn *discovered);
/* Sets the handlers of a probe that is not armed. */
void gdr_calls_prepare(struct kretprobe *rp);

/*
 * All but gdr_stats_note() need gdr_trace_lock. No probe may be armed during gdr_stats_open() or
 * gdr_stats_close().
 */
int gdr_stats_open(void);
void gdr_stats_close(void);
/* The module's counts, made on first use; NULL when there is no room. */
struct gdr_client_args *gdr_stats_account(const char *module);
/* From a probe's handler. */
void gdr_stats_note(struct gdr_client_args *account, const struct gdr_call *call);
/*
 * Copies the account at @args->slot to @args. Returns the account itself, or NULL after the last.
 */
const struct gdr_client_args *gdr_stats_read(struct gdr_client_args *args);

#endif
