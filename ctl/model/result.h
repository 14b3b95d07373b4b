/* SPDX-License-Identifier: GPL-2.0 */
/* What came of a transfer. */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/route.h"

enum op { OP_WRITE, OP_READ, OP_SEND, NR_OPS };
enum memory { MEMORY_HOST, MEMORY_PEERMEM, MEMORY_DMABUF, MEMORY_P2PMEM };
enum outcome { OUTCOME_SKIP, OUTCOME_PASS, OUTCOME_FAIL };

enum step {
	STEP_OPEN,
	STEP_ALLOCATE,
	STEP_EXPORT,
	STEP_REGISTER,
	STEP_CONNECT,
	STEP_COMPLETE,
	STEP_COMPARE,
	STEP_RELEASE,
};

/* What kind of failure it was, where the code that met it can tell. */
enum trouble {
	TROUBLE_OTHER,
	TROUBLE_DRIVER, /* a call hung or crashed, instead of answering */
	TROUBLE_PEER, /* it cannot be reached, died, stalled or made no sense */
	TROUBLE_GID, /* the two ends' addresses cannot work together */
	TROUBLE_NO_PATH, /* not even a small packet arrives */
	TROUBLE_BLACK_HOLE, /* small packets arrive, and full-size ones do not */
};

/* Why a step failed. It holds no pointer, so that it can cross a pipe. */
struct fault {
	enum step step;
	enum trouble trouble;
	bool at_peer; /* it happened at the other end, which told us */
	bool unsupported; /* the device says that it has no such feature; nothing is broken */
	bool gpu_incapable; /* and the feature is GPUDirect RDMA itself */
	int err; /* errno, or 0 */
	int wc_status; /* enum ibv_wc_status, or 0 */
	unsigned int cuda_result;
	int64_t offset; /* of the first wrong byte, for STEP_COMPARE */
	char text[320];
};

struct result {
	const struct rdma_port *port;
	const struct route *route; /* NULL for host memory */
	enum memory memory;
	enum op op;
	enum outcome outcome;
	const char *reason; /* for a skip or a failure */
	struct fault fault; /* for a failure */
	const char *traced; /* what a trace showed of a refused registration; may be NULL */
	int64_t verified_bytes;
	double gbps;
	double bandwidth_gbps, latency_us; /* of a write's path, where that was measured; else 0 */
};

typedef LIST(struct result) results;

/* Fills in @fault, and returns -@err, or -EIO if that is 0. */
int fault_set(struct fault *fault, enum step step, int err, const char *format, ...) PRINTF_LIKE(4);
int fault_of_peer(struct fault *fault, int err, const char *format, ...) PRINTF_LIKE(3);
int fault_unsupported(struct fault *fault, enum step step, const char *why);
/* "register: ibv_reg_mr of 4 MiB: EFAULT (Bad address)" */
const char *fault_text(const struct fault *fault);

/* Whether a host transfer passed and none failed; and the same for GPU memory on hardware. */
bool results_verify_rdma(const results *list);
bool results_verify_gpudirect(const results *list);
size_t results_verified_gpus(const results *list);
/* Whether all three operations passed through that GPU's route, with that memory. */
bool results_route_passed(const results *list, const struct route *route, enum memory memory);
size_t results_count(const results *list, enum outcome outcome);

/* "GPU0 via mlx5_0/1" */
const char *result_path_name(const struct result *result);
const char *op_name(enum op op);
const char *memory_name(enum memory memory);
const char *outcome_name(enum outcome outcome);
const char *step_name(enum step step);

#endif
