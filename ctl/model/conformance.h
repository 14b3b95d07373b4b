/* SPDX-License-Identifier: GPL-2.0 */
/* The results of `gdrctl peermem test`. */
#ifndef MODEL_CONFORMANCE_H
#define MODEL_CONFORMANCE_H

#include "model/result.h"

#define LATENCY_SIZES 4

struct case_result {
	const char *name;
	enum outcome outcome;
	const char *note; /* why, or what was seen; may be NULL for a pass */
	int64_t registrations, verified_bytes;
	double seconds;
};

struct registration_latency {
	int64_t bytes, register_ns, deregister_ns; /* medians; @bytes is 0 where unmeasured */
};

struct conformance {
	const struct route *route;
	const struct rdma_port *port;
	strings modules; /* the modules whose callbacks ran */
	bool traced;
	LIST(struct case_result) cases;
	struct registration_latency latency[LATENCY_SIZES];
	int64_t largest_bytes;
};

#endif
