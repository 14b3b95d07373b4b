/* SPDX-License-Identifier: GPL-2.0 */
/* Which paths `gdrctl test` tries. */
#ifndef ANALYSIS_PLAN_H
#define ANALYSIS_PLAN_H

#include "model/result.h"

struct test_path {
	const struct rdma_port *port;
	const struct route *route; /* NULL for host memory, and for the user's of no known device */
	enum memory memory;
	const char *skip; /* why it cannot be tried, or NULL */
	bool users_memory;
};

typedef LIST(struct test_path) test_paths;

/* Pairs each of @gpus with each port in @only, or if that is empty each active hardware port. */
routes plan_pairs(const struct node *node, const routes *gpus, const rdma_ports *only);
/* Host memory on each active port, then each GPU with peermem and dma-buf. @only may be empty. */
test_paths plan_tests(const struct node *node, const routes *gpus, const rdma_ports *only);
/* The same for memory that the user brings. If @gpus is empty, it is tried on each of those ports.
 */
test_paths plan_user_tests(const struct node *node, const routes *gpus, const rdma_ports *only,
			   bool is_host);
/* An empty @only selects every port. */
bool port_selected(const rdma_ports *only, const struct rdma_port *port);
/* Why no transfer can be tried on this port, or NULL. */
const char *port_unusable(const struct node *node, const struct rdma_port *port);
/* The GID to connect with; NULL to connect by LID. */
const struct gid *port_default_gid(const struct rdma_port *port);

#endif
