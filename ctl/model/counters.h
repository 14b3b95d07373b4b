/* SPDX-License-Identifier: GPL-2.0 */
/* A port's counters: their values at one moment, or how they rose between two. */
#ifndef MODEL_COUNTERS_H
#define MODEL_COUNTERS_H

#include "model/rdma.h"

enum counter {
	COUNTER_SENT_BYTES,
	COUNTER_RECEIVED_BYTES,
	COUNTER_RETRANSMITS,
	COUNTER_PAUSES,
	COUNTER_CONGESTION,
	COUNTER_FLAPS,
	COUNTER_LINK_ERRORS,
	COUNTER_PCIE_CORRECTED, /* of the NIC, its bridges, and the GPUs that use it */
	COUNTER_PCIE_UNCORRECTED,
	NR_COUNTERS,
};

struct port_counters {
	const struct rdma_port *port;
	struct fact values[NR_COUNTERS];
};

struct watch {
	double seconds;
	LIST(struct port_counters) ports;
};

#endif
