/* SPDX-License-Identifier: GPL-2.0 */
/* One end of a set of RC connections: queue pairs that share a send and a receive queue. */
#ifndef XFER_QP_SET_H
#define XFER_QP_SET_H

#include "xfer/nic.h"

struct qp_set_spec {
	int nr_qps;
	int send_depth, recv_depth; /* for each queue pair */
	int inline_bytes; /* a wish; qp_set_create() lowers it to what the device can do */
	enum ibv_mtu mtu;
	uint8_t sl, tclass, ack_timeout;
	bool events; /* sleep until a completion instead of polling for it */
	int64_t timeout_ns; /* how long to wait without any completion */
	const _Atomic bool *abort; /* ends a wait with -ECANCELED; may be NULL */
};

/* What one end must know of the other's queue pair. */
struct qp_address {
	uint32_t qpn, psn;
	uint16_t lid;
	uint8_t reads; /* RDMA reads that it takes at once */
	struct in6_addr gid;
};

struct qp_set {
	struct nic *nic;
	struct qp_set_spec spec;
	struct ibv_comp_channel *channel;
	struct ibv_cq *send_cq, *recv_cq;
	struct ibv_qp **qps;
	uint32_t psn;
};

/* A message's place in registered memory, here or at the other end. */
struct place {
	uint64_t address;
	uint32_t key;
};

struct place region_local(const struct region *region, size_t offset);
struct place region_remote(const struct region *region, size_t offset);

/* After a failure, and on a zeroed struct, qp_set_destroy() is still safe. */
int qp_set_create(struct qp_set *qp_set, struct nic *nic, const struct qp_set_spec *spec,
		  struct fault *fault);
void qp_set_destroy(struct qp_set *qp_set);
struct qp_address qp_set_address(const struct qp_set *qp_set, int qp);
int qp_set_connect(struct qp_set *qp_set, int qp, const struct qp_address *remote,
		   struct fault *fault);

enum ibv_wr_opcode op_opcode(enum op op);
/* One signalled request. */
int qp_set_post(struct qp_set *qp_set, int qp, enum op op, struct place local, struct place remote,
		size_t bytes, struct fault *fault);
int qp_set_post_recv(struct qp_set *qp_set, int qp, struct place local, size_t bytes,
		     struct fault *fault);
/* Takes up to @most completions without waiting. Returns how many, or fails on a bad one. */
int qp_set_try(struct qp_set *qp_set, struct ibv_cq *cq, struct ibv_wc *wc, int most,
	       struct fault *fault);

/* A wait for something to happen. Zero it whenever something does. */
struct idle {
	bool patient; /* without a time limit */
	bool armed;
	unsigned int spins;
	int64_t deadline;
};

/* Call between polls that found nothing. It spins or sleeps, and fails at the time limit. */
int qp_set_idle(struct qp_set *qp_set, struct idle *idle, struct fault *fault);
/* Consumes an event that the completion channel has ready. */
void qp_set_take_event(struct qp_set *qp_set);
/* Waits for exactly @count. */
int qp_set_drain(struct qp_set *qp_set, struct ibv_cq *cq, size_t count, struct fault *fault);

#endif
