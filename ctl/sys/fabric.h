/* SPDX-License-Identifier: GPL-2.0 */
/* libfabric. Most of its calls are inline in its headers, and need no entry here. */
#ifndef SYS_FABRIC_H
#define SYS_FABRIC_H

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

/* These are newer than the headers that we may be built with. tests/abi/fabric.c checks them. */
#define FABRIC_DMABUF_VERSION FI_VERSION(1, 20)
#define FABRIC_MR_DMABUF (1ULL << 40)
enum { FABRIC_OPT_HMEM_P2P = 8, FABRIC_P2P_REQUIRED = 1 };

struct fabric_dmabuf {
	int fd;
	uint64_t offset;
	size_t bytes;
	void *base; /* the address of the dma-buf's first byte */
};

/* Room for a struct that has grown since our headers. */
#define FABRIC_STRUCT_BYTES 256

#define FABRIC_CALLS(X) X(version) X(getinfo) X(dupinfo) X(freeinfo) X(fabric) X(strerror)

struct fabric_lib {
#define X(name) __typeof__(fi_##name) *name;
	FABRIC_CALLS(X)
#undef X
};

const struct fabric_lib *fabric_load(const char **why);

#endif
