/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Groups traced calls into registrations. A trace may run for days, so the tracker manages its own
 * memory and does not use the pool.
 */
#ifndef ANALYSIS_REG_TRACKER_H
#define ANALYSIS_REG_TRACKER_H

#include "model/trace.h"

#define TRACKER_RECENT 64

/* A page table or DMA mapping that the GPU driver has handed out. */
struct gpu_hold {
	uint64_t context;
	int64_t since_ns;
	bool is_mapping;
};

/* A zeroed tracker is empty and ready for use. */
struct reg_tracker {
	int only_pid; /* follow only this process's registrations; 0 for all */
	size_t nr_clients; /* how many clients may decline one address in turn */
	struct trace_totals totals;
	struct registration *open;
	size_t nr_open;
	struct gpu_hold *holds;
	size_t nr_holds;
	int64_t nr_pins; /* seen at the GPU driver */
	int64_t nr_unfinished; /* released without their dma_unmap or put_pages */
	int64_t nr_uninvalidated; /* released without an invalidation */
	enum answer revocable; /* of the latest registration */
	/* Ring buffers of recent entries, against which a thread's next call is matched. */
	struct call gpu_calls[TRACKER_RECENT];
	struct registration declined[TRACKER_RECENT], closed[TRACKER_RECENT];
	size_t nr_gpu_calls, nr_declined, nr_closed;
};

/* The registration that @call is a callback of, valid until the next call; or NULL. */
const struct registration *reg_tracker_take(struct reg_tracker *tracker, const struct call *call);
/* Describes the regions, pins and mappings that were never released; NULL if there are none. */
const char *reg_tracker_imbalance(const struct reg_tracker *tracker);
void reg_tracker_free(struct reg_tracker *tracker);

#endif
