/* SPDX-License-Identifier: GPL-2.0 */
/* Verified transfers between two queue pairs of one port. */
#ifndef XFER_PROOF_H
#define XFER_PROOF_H

#include "xfer/nic.h"

struct transfer {
	struct nic *nic;
	struct region *from, *to;
	size_t bytes;
	int64_t timeout_ns;
	double gbps; /* the result */
};

/* One operation on fresh queue pairs, with the destination poisoned before and compared after. */
int proof_transfer(struct transfer *transfer, enum op op, struct fault *fault);

struct proof_spec {
	const struct rdma_port *port;
	const struct gid *gid;
	struct buffer_spec buffer;
	size_t bytes;
	int64_t timeout_ns;
};

/* Holds no pointer. The step of the fault at @current shows how far the work has come. */
struct proof {
	int current;
	struct {
		bool done, passed;
		double gbps;
		struct fault fault;
	} ops[NR_OPS];
};

/* Tries every operation, each on fresh queue pairs, since a failure ruins them. */
void proof_run(const struct proof_spec *spec, struct proof *proof);
/* Ends every operation that is not done with @fault. */
void proof_abandon(struct proof *proof, const struct fault *fault);

#endif
