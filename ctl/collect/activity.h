/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a job is using a port right now. Live systems only. */
#ifndef COLLECT_ACTIVITY_H
#define COLLECT_ACTIVITY_H

#include "model/node.h"

/* Bytes that the port has sent and received, roughly; -1 if it has no such counters. */
int64_t port_traffic_bytes(const struct rdma_port *port);
/* Watches the traffic for a moment. Returns a flag for each port, or NULL if @ports is empty. */
const bool *ports_busy(const rdma_ports *ports);

#endif
