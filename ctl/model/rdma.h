/* SPDX-License-Identifier: GPL-2.0 */
/* RDMA devices, their ports and their addresses. */
#ifndef MODEL_RDMA_H
#define MODEL_RDMA_H

#include <netinet/in.h>

#include "model/partition.h"
#include "model/pci.h"

/* As the InfiniBand specification numbers them. */
enum { PORT_DOWN = 1, PORT_INIT = 2, PORT_ARMED = 3, PORT_ACTIVE = 4, PORT_ACTIVE_DEFER = 5 };
enum { PHYS_DISABLED = 3 };

enum link_layer { LINK_INFINIBAND = 1, LINK_ETHERNET = 2 };
enum gid_type { GID_UNKNOWN, GID_IB, GID_ROCE_V1, GID_ROCE_V2 };

struct gid {
	int index;
	enum gid_type type;
	struct in6_addr raw;
	const char *netdev; /* may be NULL */
};

/* One slot of an InfiniBand port's partition table. */
struct pkey {
	int index, value;
};

/* What a port is for. gdrctl-status(1) says how each role is recognised. */
enum port_role {
	PORT_ROLE_RAIL, /* it carries the GPUs' traffic to other nodes */
	PORT_ROLE_FRONT_END, /* or storage */
	PORT_ROLE_MANAGEMENT,
	PORT_ROLE_SPARE,
	/* No job can use these two, and they have no cable of their own. */
	PORT_ROLE_REPRESENTOR,
	PORT_ROLE_SMI,
};

#define ROLES_FILE "/etc/gdr/ports"

/* A role that the site's file gives to the ports of one name. */
struct site_role {
	const char *name; /* NULL if the line is not valid */
	enum port_role role;
	int line;
};

struct site_roles {
	struct fact file; /* known when @entries is complete */
	LIST(const struct site_role) entries;
};

struct ip_address {
	struct in6_addr ip; /* IPv4 is mapped, as in a GID */
	int prefix_bits; /* of those 128 */
};

struct netdev {
	const char *name;
	struct fact mtu_bytes, up;
	struct fact arp_ignore, arp_announce, arp_filter; /* each the larger of its own and "all" */
	bool has_master; /* such as a VRF */
	struct fact port_name; /* of the card's physical port: "p0" */
	struct fact bond_links; /* for a bond that spreads traffic: over how many links */
	bool in_vrf;
	struct fact lossless; /* a bit for each priority with PFC */
	int8_t priority_of_dscp[64]; /* -1 where DSCP is not trusted */
	LIST(struct ip_address) addresses;
};

struct rdma_port {
	struct rdma_dev *dev;
	int number;
	const char *name; /* "mlx5_0/1" */
	const char *dir;
	struct fact state, phys_state, link_layer, rate_mbps, mtu_bytes, lid, sm_lid;
	const char *rate_name; /* "400 Gb/sec (4X NDR)" */
	struct fact effective_mbps; /* of all planes or bonded links together, from libibverbs */
	struct fact capabilities; /* cap_mask; read only for a port without a GID */
	struct fact link_downed;
	struct fact pkey_table; /* known when @pkeys is complete */
	LIST(struct pkey) pkeys;
	struct fact gid_table; /* known when @gids is complete */
	LIST(struct gid) gids;
	struct netdev *netdev; /* may be NULL */

	/* analysis/port_roles.c derives the rest. */
	enum port_role role;
	const char *role_reason;
	const struct site_role *site_role; /* NULL unless the site gave it the role */
	bool idle; /* a virtual function that is down until a job takes it */
	bool relevant; /* to this process: not a guest's, a pod's or another job's */
};

enum nic_flag {
	NIC_PEER_MEMORY = 1 << 0, /* its driver is known to consult peer-memory clients */
	NIC_CALLS_GPU_DRIVER = 1 << 1, /* it takes GPU memory by address, with no such client */
	NIC_PINS_DMABUF = 1 << 2,
	/* Its maker has a driver with another ABI than the kernel's, and the module ib_peer_mem. */
	NIC_HAS_OWN_STACK = 1 << 3,
	NIC_NEEDS_LIBFABRIC = 1 << 4, /* it has no RC queue pairs */
	NIC_NO_VERBS = 1 << 5,
};

/* The drivers of one kind of NIC, and its provider in libibverbs, or else in libfabric. */
struct rdma_family {
	const char *pci_driver, *module, *provider;
	unsigned int flags; /* enum nic_flag */
};

struct rdma_dev {
	const char *name;
	const struct rdma_family *family; /* NULL for a driver that we do not know */
	/* For a software device, the NIC under its interface. NULL if there is none. */
	struct pci_dev *pci;
	struct pci_dev *dma; /* the function that does its DMA, according to gdr.ko */
	struct pci_dev *data_direct; /* the function through which a ConnectX-8 reaches GPUs */
	bool software;
	bool registered; /* the RDMA core announced the device to gdr.ko */
	bool makers_provider; /* its provider is seen not to be rdma-core's own */
	bool uses_peer_api; /* its driver links to the module that exports the peer-memory API */
	struct fact node_type; /* 4 is iWARP */
	struct fact driver, firmware, board, node_guid, image_guid, imports_dmabuf;
	struct fact uverbs; /* the path of its device node, which for Slingshot is /dev/cxiN */
	struct fact uverbs_access, provider;
	struct fact abi; /* the version of its driver's interface to the provider */
	struct fact p2p; /* EFA's file of that name, which says whose GPU memory it takes */
	struct fact port_list; /* known when @ports is complete */
	LIST(struct rdma_port) ports;
};

#define NODE_TYPE_IWARP 4
/* The largest headers that RoCE puts around a payload. */
#define ROCE_OVERHEAD_BYTES 96

typedef LIST(const struct rdma_port) rdma_ports;

const struct rdma_family *rdma_family_find(const char *pci_driver_or_module);
bool rdma_dev_is(const struct rdma_dev *dev, enum nic_flag flag);
/* Whether its provider has this name, such as "mlx5" or "efa". */
bool rdma_dev_has_provider(const struct rdma_dev *dev, const char *provider);
/* A virtual function whose parent is visible. */
bool rdma_dev_has_visible_parent(const struct rdma_dev *dev);
/* The PCI function whose place in the tree is the device's; NULL if it has none. */
const struct pci_dev *rdma_position(const struct rdma_dev *dev);
/* The same for traffic to a GPU, which goes through the Data Direct function if there is one. */
const struct pci_dev *rdma_gpu_side(const struct rdma_dev *dev);
/* Whether it is a virtual function among so many that they must be for guests and pods. */
bool rdma_dev_is_one_of_many(const struct rdma_dev *dev);
/* For a NIC in switchdev mode: whether its own cable has a link. */
bool rdma_uplink_is_up(const struct rdma_dev *dev);
/* Whether a job here could open the device. A container is often given only some devices. */
bool rdma_reachable(const struct rdma_dev *dev);
/* Whether the device has ports, and all of them have @role. */
bool rdma_dev_has_only(const struct rdma_dev *dev, enum port_role role);
/* By name, name/port, interface or PCI address. */
bool port_is_named(const struct rdma_port *port, const char *name);
bool port_active(const struct rdma_port *port);
/* False for representors and smi ports. */
bool port_is_real(const struct rdma_port *port);
/* A rail that is relevant to this process, in any state. */
bool port_is_relevant_rail(const struct rdma_port *port);
/* An active hardware rail that is relevant to this process. */
bool port_is_live_rail(const struct rdma_port *port);
/* A rail that is relevant to this process, and known to be neither active nor idle. */
bool port_is_dark_rail(const struct rdma_port *port);
/* What shows that an inactive port is meant to be up, such as "it has an address"; or NULL. */
const char *port_sign_of_use(const struct rdma_port *port);
/* The rate of all its planes or bonded links where that is known, or else the rate in sysfs. */
int64_t port_speed_mbps(const struct rdma_port *port);
/* NULL if that slot is empty. */
const struct pkey *port_pkey(const struct rdma_port *port, int64_t index);
/* The first slot in which the port is a full member; NULL if there is none. */
const struct pkey *port_full_pkey(const struct rdma_port *port);
const char *port_role_name(enum port_role role);
const char *port_state_name(struct fact state);
const char *port_phys_name(struct fact phys_state);
const char *port_link_name(const struct rdma_port *port);
/* The same, or "EFA" or "Slingshot", which have no link layer. */
const char *port_fabric_name(const struct rdma_port *port);
/* "400 Gb/s" */
const char *rate_text(int64_t mbps);
/* The GID most likely to reach other hosts; NULL if the port has none. */
const struct gid *port_best_gid(const struct rdma_port *port);
const struct gid *port_gid(const struct rdma_port *port, int64_t index);
/* Whether the port has a configured IP address. An fe80 address does not count. */
bool port_has_address(const struct rdma_port *port);

const char *gid_type_name(enum gid_type type);
bool ip_is_v4(const struct in6_addr *ip);
/* fe80::/10 or 169.254/16 */
bool ip_is_link_local(const struct in6_addr *ip);
bool ip_same_prefix(const struct in6_addr *a, const struct in6_addr *b, int bits);
const char *ip_text(const struct in6_addr *ip);

/* The library that a transfer goes through. */
enum via { VIA_DEFAULT, VIA_VERBS, VIA_LIBFABRIC };

/* Never VIA_DEFAULT, which is libfabric only for a NIC that has no RC queue pairs. */
enum via port_via(const struct rdma_port *port, enum via asked);
/* The name of libfabric's provider for that port. */
const char *libfabric_provider(const struct rdma_port *port);
/* Whether a provider of libfabric, by its full name, carries data over TCP. False for NULL. */
bool provider_is_tcp(const char *provider);

#endif
