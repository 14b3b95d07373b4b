/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a job is using a device right now. Live systems only. */
#ifndef COLLECT_ACTIVITY_H
#define COLLECT_ACTIVITY_H

#include "model/node.h"

bool gpu_in_use(const struct gpu *gpu);
/* The reason to skip a GPU that is in use; NULL if it is idle, or with @force. */
const char *gpu_busy_reason(const struct gpu *gpu, bool force);

/* Bytes that the port has sent and received, roughly; -1 if it has no such counters. */
int64_t port_traffic_bytes(const struct rdma_port *port);
/* Watches the ports for a moment. An answer for each, or NULL if there are none. */
const bool *ports_busy(const rdma_ports *ports);

#endif
