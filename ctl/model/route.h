/* SPDX-License-Identifier: GPL-2.0 */
/* What analysis concludes about a GPU and its NIC, and about pairs of devices. */
#ifndef MODEL_ROUTE_H
#define MODEL_ROUTE_H

#include "model/node.h"

enum gpu_state {
	GPU_USABLE,
	GPU_INCAPABLE, /* GeForce, GB10 */
	GPU_PASSED_THROUGH, /* bound to vfio for a guest */
	GPU_NO_DRIVER,
	GPU_NOT_GIVEN, /* on the host, but not in this container or job */
};

enum reg_obstacle {
	OBSTACLE_NONE,
	OBSTACLE_UNREAD,
	OBSTACLE_GPU, /* the GPU is not fit, or not of a kind that we can judge */
	OBSTACLE_NO_NIC,
	OBSTACLE_NIC, /* the NIC's driver cannot do it */
	OBSTACLE_NO_API,
	OBSTACLE_NO_CLIENT,
	OBSTACLE_PROPRIETARY,
	OBSTACLE_NO_P2PDMA,
};

/* One way to register GPU memory. */
struct reg_method {
	enum answer usable;
	enum reg_obstacle obstacle;
	const char *why;
};

struct route {
	const struct gpu *gpu;
	enum gpu_state gpu_state;
	const struct rdma_port *port; /* the nearest active one, else the nearest, else NULL */
	bool by_request; /* @port is another one, which the user asked for */
	enum distance distance;
	bool coherent; /* linked to the CPU by NVLink-C2C */
	struct reg_method peermem, dmabuf;
};

typedef LIST(struct route) routes;

/* The user asked for it, and it crosses the host bridge, which not every healthy node allows. */
static inline bool route_is_far_request(const struct route *route)
{
	return route && route->by_request && route->distance > DISTANCE_PXB;
}

struct pair {
	const struct pci_dev *a, *b;
	enum distance distance;
	const struct pci_peer *kernel;
};

struct topology {
	pci_path devices; /* GPUs, then NICs, then drives */
	LIST(struct pair) pairs; /* (0,1), (0,2) ... (1,2) ... */
};

#endif
