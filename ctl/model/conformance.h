/* SPDX-License-Identifier: GPL-2.0 */
/* The results of the conformance suites, `gdrctl peermem test` and `gdrctl dmabuf test`. */
#ifndef MODEL_CONFORMANCE_H
#define MODEL_CONFORMANCE_H

#include "model/result.h"

#define LATENCY_SIZES 4

/* What a driver must do. Every failed case names one. */
enum driver_rule {
	RULE_NONE,
	RULE_REGISTER,
	RULE_DATA,
	RULE_COVERAGE,
	RULE_LOCATION,
	RULE_UNMAP,
	RULE_BALANCE,
	RULE_LIFETIME,
	RULE_REVOKE,
	RULE_MOVE,
	RULE_RETURN,
};

enum importer { IMPORTER_NONE, IMPORTER_DYNAMIC, IMPORTER_PINNED, IMPORTER_REVOCABLE };

struct case_result {
	const char *name;
	enum outcome outcome;
	enum driver_rule broken; /* for a failure */
	const char *note; /* why, or what was seen; may be NULL for a pass */
	const char *gets; /* for an importer's case: a location's name or "refused"; else NULL */
	int64_t registrations, verified_bytes;
	double seconds;
};

struct registration_latency {
	int64_t bytes, register_ns, deregister_ns; /* medians; @bytes is 0 where unmeasured */
};

struct conformance {
	enum memory method; /* which suite: MEMORY_PEERMEM or MEMORY_DMABUF */
	const struct route *route; /* NULL if the user's memory is not known to be some device's */
	const char *source; /* the name of the user's memory; NULL for a GPU runtime's */
	const struct rdma_port *port;
	strings modules; /* the modules whose callbacks ran */
	const char *exporter; /* of the dma-buf; may be NULL */
	bool traced;
	enum answer sees_unmapping; /* an IOMMU translates the NIC's DMA, and was asked */
	LIST(struct case_result) cases;
	struct registration_latency latency[LATENCY_SIZES];
	int64_t largest_bytes;
};

const char *driver_rule_name(enum driver_rule rule);
const char *driver_rule_text(enum driver_rule rule);
const char *importer_name(enum importer importer);

#endif
