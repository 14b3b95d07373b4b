/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a NIC busy with a region, in a thread, while a case takes the memory away or moves it. */
#ifndef XFER_SUITE_TRAFFIC_H
#define XFER_SUITE_TRAFFIC_H

#include <pthread.h>

#include "xfer/qp_set.h"
#include "xfer/suite/steps.h"

#define TRAFFIC_BYTES ((size_t)MIB)

/*
 * A round reads the region's start into host memory, and compares it. With @writes, it writes a new
 * pattern there first. Only the NIC touches the region, which must hold @stream at the start.
 */
struct traffic {
	struct case_context *ctx;
	struct region *region;
	uint32_t stream;
	bool writes;

	struct region host;
	struct qp_set sets[2];
	pthread_t thread;
	bool started;
	_Atomic bool stop, ended;
	_Atomic int64_t rounds;
	int ret; /* why it ended */
	struct fault fault;
};

/* Registers the start of the context's memory as the region, verifies it, and sets @stream. */
int traffic_register(struct traffic *traffic);
/* Returns when one round has passed. Call traffic_finish() even after a failure. */
int traffic_start(struct traffic *traffic);
/*
 * Lets a whole round begin and end, and stops. Returns 0 if every round passed. Otherwise the
 * reason is in the traffic's own fault.
 */
int traffic_finish(struct traffic *traffic);
/* Does one round that only reads, without a thread. It reports as traffic_finish() does. */
int traffic_read_once(struct traffic *traffic);

#endif
