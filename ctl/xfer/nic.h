/* SPDX-License-Identifier: GPL-2.0 */
/* Opening a port, and registering memory with it. */
#ifndef XFER_NIC_H
#define XFER_NIC_H

#include "xfer/transport.h"

/* A port, and how it will be used. */
struct nic_spec {
	const struct rdma_port *port;
	const struct gid *gid; /* NULL to address by LID */
	enum via via;
	enum memory memory;
	struct fact pkey_index; /* known if the user chose one */
};

/* After a failure, and on a zeroed struct, the matching close is still safe. */
int nic_open(struct nic *nic, const struct nic_spec *spec, struct fault *fault);
/* For the port that rdma_cm chose. */
int nic_open_verbs(struct nic *nic, const char *device, int port, struct fault *fault);
void nic_close(struct nic *nic);
/* An InfiniBand peer that gives its GID needs a GRH in both directions, and so needs our GID. */
void nic_answer_gid(struct nic *nic, const struct in6_addr *peer_gid);
/* Call it before GPU memory is used, and before any thread or CUDA is started. */
void nic_expect_gpu_memory(void);

int region_open(struct region *region, struct nic *nic, const struct buffer_spec *spec,
		size_t bytes, struct fault *fault);
void region_close(struct region *region, struct nic *nic);
/* Like region_open() and region_close(), but the caller allocates and frees the buffer. */
int region_register(struct region *region, struct nic *nic, struct fault *fault);
void region_deregister(struct region *region, struct nic *nic);

struct memory_ref region_local(const struct region *region, size_t offset);
struct memory_ref region_remote(const struct region *region, size_t offset);

#endif
