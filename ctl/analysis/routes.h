/* SPDX-License-Identifier: GPL-2.0 */
/* Each GPU's NIC, and the methods by which the GPU's memory can be registered with it. */
#ifndef ANALYSIS_ROUTES_H
#define ANALYSIS_ROUTES_H

#include "model/route.h"

routes routes_find(const struct node *node);
/* The same GPU's route through @port. */
struct route *route_via(const struct node *node, struct route *nearest,
			const struct rdma_port *port);
/* The PCI function from which this device's distances are measured; NULL if it has none. */
const struct pci_dev *rdma_position(const struct rdma_dev *dev);
/* Whether a job here could open the device. A container is often given only some devices. */
bool rdma_reachable(const struct rdma_dev *dev);

/*
 * Whether the port is relevant to this process. Virtual functions belong to guests and pods, and
 * ports that cannot be opened belong to other jobs, unless there are no other ports.
 */
bool port_is_relevant(const struct node *node, const struct rdma_port *port);

/* Whether a usable GPU shares a PCIe switch with the port, or with its Data Direct function. */
bool port_near_gpu(const routes *gpus, const struct rdma_port *port);
/*
 * Whether this is an active hardware port near a GPU or among the node's fastest, and so not a
 * management port.
 */
bool port_on_fabric(const struct node *node, const routes *gpus, const struct rdma_port *port);
/* Whether a job here could open an active port that is not software. */
bool node_has_hardware_port(const struct node *node);
/* Whether the route has a usable GPU and a hardware port. */
bool route_in_use(const struct route *route);
/* A GPU that shares a switch with @nic but has to use a more distant NIC; NULL if there is none. */
const struct gpu *gpu_forced_to_far_nic(const routes *gpus, const struct pci_dev *nic);

#endif
