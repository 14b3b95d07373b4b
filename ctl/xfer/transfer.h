/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A verified transfer. Both sides prepare, one moves the data, and both check. A measurement runs
 * those steps between two hosts, and transfer_run() runs them all on one port.
 */
#ifndef XFER_TRANSFER_H
#define XFER_TRANSFER_H

#include "xfer/qp_set.h"

/* One side's part. Both sides have the same @op, @bytes and @stream. */
struct transfer_side {
	struct qp_set *qp_set;
	int qp;
	struct region *region;
	size_t offset, bytes;
	enum op op;
	bool initiator; /* it posts the requests; the other side is their target */
	uint32_t stream; /* the pattern's stream */
};

/* Writes the pattern to the source, and its complement to the destination. */
int transfer_prepare(const struct transfer_side *side, struct fault *fault);
/*
 * Called by the initiator. If the target is in this process, a receive is posted on @target for
 * each send. If @target is NULL, the data goes as one message, and a send's receive must be posted
 * already.
 */
int transfer_move(const struct transfer_side *side, struct memory_ref remote,
		  const struct transfer_side *target, struct fault *fault);

/* For the destination: compares every byte. */
int transfer_check(const struct transfer_side *side, struct fault *fault);

/* Between two regions of one port. */
struct transfer {
	struct nic *nic;
	struct region *from, *to;
	size_t bytes;
	int64_t timeout_ns;

	/* The results. */
	uint32_t stream; /* the pattern stream that was transferred */
	double gbps;
};

/* Makes two sets of one queue pair each, and connects them. The caller destroys them. */
int transfer_connect(const struct transfer *transfer, struct qp_set sets[2], struct fault *fault);
/* Runs all the steps, on new queue pairs. */
int transfer_run(struct transfer *transfer, enum op op, struct fault *fault);

#endif
