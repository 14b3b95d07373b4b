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

/* In the order in which one depends on another. */
enum resource_kind {
	RESOURCE_CONTEXT,
	RESOURCE_PD,
	RESOURCE_REGION,
	RESOURCE_QP,
	NR_RESOURCE_KINDS
};

/* What a process has made on an RDMA device. */
struct rdma_resource {
	uint32_t id;
	int thread; /* that made it; 0 if that has ended, or is in another PID namespace */
	int64_t parent; /* a protection domain's context, or else the protection domain; or -1 */
	uint32_t port, state; /* of a queue pair */
	uint64_t bytes; /* of a region */
	bool on_demand; /* the region's pages are not pinned */
};

typedef LIST(struct rdma_resource) rdma_resources;

/* The device's index, or -errno. */
int64_t netlink_device_index(const char *device);
/*
 * The resources of one kind, by rising id, without the kernel's own. For queue pairs, the kernel
 * asks the driver about each one.
 */
int netlink_resources(uint32_t index, enum resource_kind kind, rdma_resources *list);
/* The number of queue pairs, the kernel's own included, or -errno. No driver is asked. */
int64_t netlink_count_qps(uint32_t index);

int netlink_add_rxe(const char *device, const char *netdev);
int netlink_del_link(const char *device);

#endif
