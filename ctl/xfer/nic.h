/* SPDX-License-Identifier: GPL-2.0 */
/* One port opened through verbs, and memory registered with it. */
#ifndef XFER_NIC_H
#define XFER_NIC_H

#include "mem/buffer.h"
#include "sys/verbs.h"

struct nic {
	const struct verbs_lib *verbs;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_device_attr device_attr;
	struct ibv_port_attr port_attr;
	uint8_t port;
	const struct gid *gid; /* NULL to address by LID */
	struct gid first_gid;
};

struct region {
	struct buffer buffer;
	struct ibv_mr *mr;
};

/* After a failure, and on a zeroed struct, the matching close is still safe. */
int nic_open(struct nic *nic, const char *device, int port, const struct gid *gid,
	     struct fault *fault);
void nic_close(struct nic *nic);
/* For a queue pair whose ACK time-out nobody chose. */
uint8_t nic_ack_timeout(const struct nic *nic);

int region_open(struct region *region, struct nic *nic, const struct buffer_spec *spec,
		size_t bytes, struct fault *fault);
void region_close(struct region *region, struct nic *nic);
/* The same two for a region whose buffer is someone else's. */
int region_register(struct region *region, struct nic *nic, struct fault *fault);
void region_deregister(struct region *region, struct nic *nic);

#endif
