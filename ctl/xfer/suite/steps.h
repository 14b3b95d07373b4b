/* SPDX-License-Identifier: GPL-2.0 */
/* What the cases share. Each function gives 0, or -errno with the context's fault set. */
#ifndef XFER_SUITE_STEPS_H
#define XFER_SUITE_STEPS_H

#include "util/units.h"
#include "xfer/suite/case.h"

/* CUDA carves smaller buffers out of a larger allocation, and the kernel does not see them freed.
 */
#define CASE_BUFFER_BYTES (4 * MIB)

struct case_context {
	const struct conformance_case *which;
	const struct case_spec *spec;
	struct case_state *state;
	struct nic nic;
	struct buffer memory;
	struct fault *fault;
};

typedef int case_fn(struct case_context *ctx);

/* Opens the NIC, and allocates the context's memory. */
case_fn case_open;
int case_allocate(struct case_context *ctx, struct buffer *buffer, int64_t bytes);
/* Registers a part of @buffer. Undo that with region_deregister(), even after a failure. */
int case_register(struct case_context *ctx, struct region *region, const struct buffer *buffer,
		  int64_t offset, int64_t bytes);
/* The same for the context's memory, and checks the mapping that the NIC got. */
int case_register_checked(struct case_context *ctx, struct region *region, int64_t offset,
			  int64_t bytes);
/* Transfers out of the region and into it, which shows that its DMA addresses are right. */
int case_verify(struct case_context *ctx, struct region *region);
/* Registers, verifies and deregisters. */
int case_try_range(struct case_context *ctx, int64_t offset, int64_t bytes);
/* Names the rule for a failure that has just happened, unless the fault is no driver's. */
int case_blame(struct case_context *ctx, int ret, enum driver_rule rule, const char *when);

/* ranges.c */
case_fn run_aligned, run_unaligned, run_tiny, run_end, run_overlapping, run_repeated, run_threaded;
/* sizes.c */
case_fn run_latency, run_largest;
/* lifetimes.c */
case_fn run_freed, run_fork, run_killed, run_closed, run_freed_under_traffic, run_owner_killed;
/* moves.c */
case_fn run_moved, run_revoked;

#endif
