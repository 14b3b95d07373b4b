/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The transport through libfabric. A nic is one reliable, unconnected endpoint, because Slingshot
 * ties a memory region to one. A queue pair is a tag on that endpoint, and a peer's address.
 */
#ifndef XFER_LIBFABRIC_LIBFABRIC_H
#define XFER_LIBFABRIC_LIBFABRIC_H

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#include "sys/fabric.h"
#include "xfer/transport.h"

/* A nic's private part. */
struct fabric_nic {
	const struct fabric_lib *lib;
	uint32_t version; /* of the API that we asked for */
	struct fi_info *list, *info; /* @info is the chosen entry of @list */
	struct fid_fabric *fabric;
	struct fid_domain *domain;
	struct fid_av *av;
	struct fid_cq *cq;
	struct fid_ep *ep;
	struct qp_address address;
	uint32_t next_tag, next_key;
	/* An error that belongs to no request. It ends every later poll. */
	int ret;
	struct fault fault;
};

/* Turns what a call returned into a fault, unless it is 0. */
int fabric_fault(const struct fabric_nic *own, enum step step, const char *call, ssize_t ret,
		 struct fault *fault);

/* endpoint.c */
int fabric_open(struct nic *nic, const char *device, struct fault *fault);
void fabric_close(struct nic *nic);
/* region.c */
int fabric_register(struct nic *nic, struct region *region, struct fault *fault);
void fabric_deregister(struct nic *nic, struct region *region);

#endif
