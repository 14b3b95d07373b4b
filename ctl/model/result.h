/* SPDX-License-Identifier: GPL-2.0 */
/* The result of a transfer. */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/fault.h"
#include "model/route.h"

enum op { OP_WRITE, OP_READ, OP_SEND, NR_OPS };
enum memory { MEMORY_HOST, MEMORY_PEERMEM, MEMORY_DMABUF, MEMORY_P2PMEM };
/* The outcome of any test. A transfer is never unknown. */
enum outcome { OUTCOME_SKIP, OUTCOME_PASS, OUTCOME_FAIL, OUTCOME_UNKNOWN, NR_OUTCOMES };

struct result {
	const struct rdma_port *port;
	const struct route *route; /* NULL for host memory, and for a @source of no known device */
	enum memory memory;
	enum op op;
	enum outcome outcome;
	const char *reason; /* for a skip or a failure */
	struct fault fault; /* for a failure */
	const char *traced; /* what a trace showed of a refused registration; may be NULL */
	const char *source; /* the name of the memory that the user brought; may be NULL */
	const char *provider; /* libfabric's; NULL for verbs, and if none was found */
	int64_t verified_bytes;
	double gbps;
	double bandwidth_gbps, latency_us; /* of a write's path, where that was measured; else 0 */
};

typedef LIST(struct result) results;

/* How many GPUs have results, and how many have each outcome. */
struct gpu_counts {
	size_t tested, with[NR_OUTCOMES];
};

/* Whether a transfer passed by RDMA, and none in host memory failed. */
bool results_verify_rdma(const results *list);
/* Whether some GPU passed, and none was skipped or failed. */
bool results_verify_gpudirect(const results *list);
struct gpu_counts results_count_gpus(const results *list);
bool results_host_failed(const results *list, const struct rdma_port *port);
/* Whether all three operations passed through that GPU's route, with that memory. */
bool results_route_passed(const results *list, const struct route *route, enum memory memory);
size_t results_count(const results *list, enum outcome outcome);

/* It passed, and not over TCP. */
bool result_proves_rdma(const struct result *result);
/* Whether its memory was registered with the NIC's Data Direct function. */
bool result_is_data_direct(const struct result *result);
/* "NIC", "GPU" or "NIC and GPU"; NULL if neither is emulated. */
const char *result_emulated_parts(const struct result *result);
/* "GPU0 via mlx5_0/1" */
const char *result_path_name(const struct result *result);
const char *op_name(enum op op);
const char *memory_name(enum memory memory);
const char *outcome_name(enum outcome outcome);

#endif
