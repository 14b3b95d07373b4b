// SPDX-License-Identifier: GPL-2.0
/* Checks what we declare of a newer libfabric against its headers. Only compiled. */
#include "sys/fabric.h"

#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>

#define SAME(ours, theirs) _Static_assert((uint64_t)(ours) == (uint64_t)(theirs), #ours)
#define SAME_PLACE(ours, theirs) \
	SAME(offsetof(struct fabric_dmabuf, ours), offsetof(struct fi_mr_dmabuf, theirs))

SAME(FABRIC_MR_DMABUF, FI_MR_DMABUF);
SAME(FABRIC_OPT_HMEM_P2P, FI_OPT_FI_HMEM_P2P);
SAME(FABRIC_P2P_REQUIRED, FI_HMEM_P2P_REQUIRED);
SAME(sizeof(struct fabric_dmabuf), sizeof(struct fi_mr_dmabuf));
SAME_PLACE(fd, fd);
SAME_PLACE(offset, offset);
SAME_PLACE(bytes, len);
SAME_PLACE(base, base_addr);
SAME(offsetof(struct fi_mr_attr, mr_iov), offsetof(struct fi_mr_attr, dmabuf));
SAME(offsetof(struct fi_mr_attr, device.cuda), offsetof(struct fi_mr_attr, device.reserved));
_Static_assert(sizeof(struct fi_mr_attr) <= FABRIC_STRUCT_BYTES, "fi_mr_attr");
_Static_assert(sizeof(struct fi_cq_err_entry) <= FABRIC_STRUCT_BYTES, "fi_cq_err_entry");
