/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stand-in libfabric with the providers efa and cxi, inside one process. The real library cannot
 * offer those without their hardware. It keeps their rules as their source has them:
 *  - Requests complete in any order, here the newest first, and the first one meets EAGAIN.
 *  - efa addresses memory by pointer. cxi does by offset, and its 64-bit key is valid only once the
 *    region is bound to the endpoint and enabled.
 *  - cxi keeps a dma-buf descriptor of its own, unless it falls back to peermem.
 *  - GPU memory needs FI_HMEM and its interface. It goes through the stand-in libcuda.
 *
 *   MOCK_FABRIC_DOMAINS   the domains, with blanks between them
 *   MOCK_FABRIC_FAULT     no-vni, no-p2p, no-hmem, no-export, old, flip or error
 *   MOCK_FABRIC_LOG       a file that gets a line for each registration of GPU memory
 */
#ifndef TESTS_MOCK_FABRIC_H
#define TESTS_MOCK_FABRIC_H

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <stdbool.h>

struct mock_domain {
	struct fid_domain fid;
	bool is_cxi, has_hmem;
};

struct mock_region {
	struct fid_mr fid;
	uint64_t address, remote_address;
	size_t bytes;
	char *memory; /* where the CPU reaches it */
	uint64_t access;
	bool bound;
};

bool fabric_has_fault(const char *name);
int fabric_free(struct fid *fid);

/* fabric_data.c */
int fabric_open_cq(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **cq,
		   void *context);
int fabric_open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
			 void *context);

#endif
