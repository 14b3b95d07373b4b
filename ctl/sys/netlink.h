/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA and route netlink. All give 0 or -errno. */
#ifndef SYS_NETLINK_H
#define SYS_NETLINK_H

#include <netinet/in.h>

#include "util/text.h"

struct nl_address {
	const char *netdev;
	struct in6_addr ip; /* IPv4 is mapped, as in a GID */
	int prefix_bits; /* of those 128 */
};

typedef LIST(struct nl_address) nl_addresses;

/* -ENOENT if the port has no interface in this namespace. */
int netlink_port_netdev(const char *device, uint32_t port, const char **netdev);
int netlink_addresses(nl_addresses *addresses);

int netlink_add_rxe(const char *device, const char *netdev);
int netlink_del_link(const char *device);

#endif
