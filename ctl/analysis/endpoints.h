/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the ports and addresses of a run, and checks that its two ends are compatible. */
#ifndef ANALYSIS_ENDPOINTS_H
#define ANALYSIS_ENDPOINTS_H

#include "model/run.h"

/* The GID that best matches @remote if that is known, or else the GID of our address @own_ip. */
const struct gid *gid_to_reach(const struct rdma_port *port, const struct endpoint *remote,
			       const struct in6_addr *own_ip);
/* The one of @candidates that best matches @remote. Ports in @taken are the second choice. */
const struct rdma_port *port_to_reach(const rdma_ports *candidates, const struct endpoint *remote,
				      const rdma_ports *taken);
void endpoint_describe(struct endpoint *end, const struct rdma_port *port, const struct gid *gid);
/* Both have IP addresses, and neither's subnet holds the other. */
bool endpoints_in_different_subnets(const struct endpoint *a, const struct endpoint *b);
/* "rxe0/1 GID 1 (RoCE v2, 192.0.2.1/24)" */
const char *endpoint_address_text(const struct endpoint *end);
/* Returns -errno, and fills in the run's fault, if some rail cannot work. */
int endpoints_check(struct run *run);

#endif
