/* SPDX-License-Identifier: GPL-2.0 */
/* librdmacm. */
#ifndef SYS_RDMACM_H
#define SYS_RDMACM_H

#include <rdma/rdma_cma.h>

/* clang-format off */
#define RDMACM_CALLS(X) \
	X(create_event_channel) \
	X(destroy_event_channel) \
	X(create_id) \
	X(destroy_id) \
	X(migrate_id) \
	X(set_option) \
	X(bind_addr) \
	X(listen) \
	X(resolve_addr) \
	X(resolve_route) \
	X(init_qp_attr) \
	X(connect) \
	X(establish) \
	X(accept) \
	X(disconnect) \
	X(get_cm_event) \
	X(ack_cm_event) \
	X(event_str)
/* clang-format on */

struct rdmacm_lib {
#define X(name) __typeof__(rdma_##name) *name;
	RDMACM_CALLS(X)
#undef X
};

const struct rdmacm_lib *rdmacm_load(const char **why);

#endif
