// SPDX-License-Identifier: GPL-2.0
#include "model/rdma.h"

#include <arpa/inet.h>

#define SLINGSHOT (NIC_CALLS_GPU_DRIVER | NIC_NEEDS_LIBFABRIC | NIC_NO_VERBS)

const struct rdma_family *rdma_family_find(const char *pci_driver_or_module)
{
	static const struct rdma_family families[] = {
		{ "mlx5_core", "mlx5_ib", "mlx5", NIC_PEER_MEMORY },
		{ "mlx4_core", "mlx4_ib", "mlx4", NIC_PEER_MEMORY },
		{ "bnxt_en", "bnxt_re", "bnxt_re", NIC_PINS_DMABUF | NIC_HAS_OWN_STACK },
		{ "ice", "irdma", "irdma", NIC_PINS_DMABUF },
		{ "i40e", "irdma", "irdma", NIC_PINS_DMABUF },
		{ "idpf", "irdma", "irdma", NIC_PINS_DMABUF },
		{ "efa", "efa", "efa",
		  NIC_CALLS_GPU_DRIVER | NIC_PINS_DMABUF | NIC_NEEDS_LIBFABRIC },
		{ "mana", "mana_ib", "mana", NIC_PINS_DMABUF },
		{ "ionic", "ionic_rdma", "ionic", NIC_PINS_DMABUF | NIC_HAS_OWN_STACK },
		{ "cxi_ss1", "cxi_ss1", "cxi", SLINGSHOT },
		{ "cxi_core", "cxi_core", "cxi", SLINGSHOT },
		{ "hfi1", "hfi1", "hfi1verbs" },
		{ "qede", "qedr", "qedr" },
		{ "cxgb4", "iw_cxgb4", "cxgb4" },
		{ "hns3", "hns_roce_hw_v2", "hns" },
		{ "erdma", "erdma", "erdma" },
		{ NULL, "rdma_rxe", "rxe" },
		{ NULL, "siw", "siw" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (text_is(pci_driver_or_module, families[i].pci_driver) ||
		    text_is(pci_driver_or_module, families[i].module))
			return &families[i];
	return NULL;
}

bool rdma_dev_is(const struct rdma_dev *dev, enum nic_flag flag)
{
	return dev->family && dev->family->flags & flag;
}

bool rdma_dev_has_provider(const struct rdma_dev *dev, const char *provider)
{
	return dev->family && text_is(dev->family->provider, provider);
}

bool rdma_dev_has_visible_parent(const struct rdma_dev *dev)
{
	return !dev->software && dev->pci && dev->pci->physical;
}

const struct pci_dev *rdma_position(const struct rdma_dev *dev)
{
	return rdma_dev_has_visible_parent(dev) ? dev->pci->physical : dev->pci;
}

const struct pci_dev *rdma_gpu_side(const struct rdma_dev *dev)
{
	return dev->data_direct ? dev->data_direct : rdma_position(dev);
}

bool rdma_reachable(const struct rdma_dev *dev)
{
	return known(dev->uverbs_access);
}

bool rdma_dev_has_only(const struct rdma_dev *dev, enum port_role role)
{
	list_each(port, &dev->ports)
		if (port->role != role)
			return false;
	return dev->ports.len;
}

bool port_active(const struct rdma_port *port)
{
	return fact_is(port->state, PORT_ACTIVE) || fact_is(port->state, PORT_ACTIVE_DEFER);
}

bool rdma_dev_is_one_of_many(const struct rdma_dev *dev)
{
	const size_t few = 16;

	return rdma_dev_has_visible_parent(dev) && dev->pci->physical->nr_virtual > few;
}

bool rdma_uplink_is_up(const struct rdma_dev *dev)
{
	if (dev->pci && known(dev->pci->uplink))
		return dev->pci->uplink.num;
	list_each(port, &dev->ports)
		if (port_active(port))
			return true;
	return false;
}

bool port_is_real(const struct rdma_port *port)
{
	return port->role != PORT_ROLE_REPRESENTOR && port->role != PORT_ROLE_SMI;
}

bool port_is_relevant_rail(const struct rdma_port *port)
{
	return port->role == PORT_ROLE_RAIL && port->relevant;
}

bool port_is_live_rail(const struct rdma_port *port)
{
	return port_is_relevant_rail(port) && port_active(port) && !port->dev->software;
}

bool port_is_dark_rail(const struct rdma_port *port)
{
	return port_is_relevant_rail(port) && known(port->state) && !port_active(port) &&
	       !port->idle;
}

const char *port_sign_of_use(const struct rdma_port *port)
{
	const int lid_unassigned = 0xffff;

	if (port->site_role)
		return port->role == PORT_ROLE_SPARE ?
			       NULL :
			       fmt(ROLES_FILE ":%d lists it", port->site_role->line);
	if (port_has_address(port))
		return "it has an address";
	if (fact_above(port->link_downed, 0) ||
	    (fact_above(port->lid, 0) && port->lid.num != lid_unassigned))
		return "it was up before";
	return fact_above(port->state, PORT_DOWN) ? "it has a link" : NULL;
}

int64_t port_speed_mbps(const struct rdma_port *port)
{
	return fact_above(port->effective_mbps, 0) ? port->effective_mbps.num : port->rate_mbps.num;
}

const char *port_role_name(enum port_role role)
{
	static const char *const names[] = { "rail",  "front-end",   "management",
					     "spare", "representor", "smi" };

	return names[role];
}

static const char *name_of(struct fact fact, const char *const *names, size_t nr_names)
{
	return fact_above(fact, 0) && (size_t)fact.num <= nr_names ? names[fact.num - 1] :
								     "unknown";
}

const char *port_state_name(struct fact state)
{
	static const char *const names[] = { "down", "init", "armed", "active", "active" };

	return name_of(state, names, ARRAY_SIZE(names));
}

const char *port_phys_name(struct fact phys_state)
{
	static const char *const names[] = {
		"Sleep", "Polling", "Disabled", "Training", "LinkUp", "ErrorRecovery", "PhyTest",
	};

	return name_of(phys_state, names, ARRAY_SIZE(names));
}

const char *port_link_name(const struct rdma_port *port)
{
	static const char *const names[] = { "InfiniBand", "Ethernet" };

	return name_of(port->link_layer, names, ARRAY_SIZE(names));
}

const char *port_fabric_name(const struct rdma_port *port)
{
	if (rdma_dev_has_provider(port->dev, "cxi"))
		return "Slingshot";
	return rdma_dev_has_provider(port->dev, "efa") ? "EFA" : port_link_name(port);
}

/*
 * Routable beats link-local, then v2 beats v1, then IPv4 beats IPv6. But every port has an fe80
 * GID whether or not the IP stack has that address, and only v1 works without it.
 */
static int gid_rank(const struct gid *gid)
{
	bool v2 = gid->type == GID_ROCE_V2;

	if (IN6_IS_ADDR_LINKLOCAL(&gid->raw))
		return !v2;
	return 2 + 4 * !ip_is_link_local(&gid->raw) + 2 * v2 + ip_is_v4(&gid->raw);
}

const struct gid *port_best_gid(const struct rdma_port *port)
{
	const struct gid *best = NULL;

	list_each(gid, &port->gids)
		if (!best || (gid->type != GID_IB && gid_rank(gid) > gid_rank(best)))
			best = gid;
	return best;
}

const struct gid *port_gid(const struct rdma_port *port, int64_t index)
{
	list_each(gid, &port->gids)
		if (gid->index == index)
			return gid;
	return NULL;
}

const struct pkey *port_pkey(const struct rdma_port *port, int64_t index)
{
	list_each(pkey, &port->pkeys)
		if (pkey->index == index)
			return pkey;
	return NULL;
}

const struct pkey *port_full_pkey(const struct rdma_port *port)
{
	list_each(pkey, &port->pkeys)
		if (pkey->value & PKEY_FULL_MEMBER)
			return pkey;
	return NULL;
}

bool port_has_address(const struct rdma_port *port)
{
	list_each(gid, &port->gids)
		if ((gid->type == GID_ROCE_V1 || gid->type == GID_ROCE_V2) &&
		    !IN6_IS_ADDR_LINKLOCAL(&gid->raw))
			return true;
	/* An active RoCE port has a GID for every address; the others show none. */
	if (port->netdev && !(port_active(port) && fact_is(port->link_layer, LINK_ETHERNET)))
		list_each(address, &port->netdev->addresses)
			if (!IN6_IS_ADDR_LINKLOCAL(&address->ip))
				return true;
	return false;
}

const char *rate_text(int64_t mbps)
{
	return fmt("%g Gb/s", (double)mbps / 1000);
}

const char *gid_type_name(enum gid_type type)
{
	static const char *const names[] = { "unknown", "IB", "RoCE v1", "RoCE v2" };

	return names[type];
}

bool ip_is_v4(const struct in6_addr *ip)
{
	return IN6_IS_ADDR_V4MAPPED(ip);
}

bool ip_is_link_local(const struct in6_addr *ip)
{
	return IN6_IS_ADDR_LINKLOCAL(ip) ||
	       (ip_is_v4(ip) && ip->s6_addr[12] == 169 && ip->s6_addr[13] == 254);
}

bool ip_same_prefix(const struct in6_addr *a, const struct in6_addr *b, int bits)
{
	for (int bit = 0; bit < MIN(bits, 128); bit++)
		if ((a->s6_addr[bit / 8] ^ b->s6_addr[bit / 8]) & 0x80 >> bit % 8)
			return false;
	return true;
}

const char *ip_text(const struct in6_addr *ip)
{
	char *text = pool_alloc(INET6_ADDRSTRLEN);

	if (ip_is_v4(ip))
		return inet_ntop(AF_INET, &ip->s6_addr[12], text, INET6_ADDRSTRLEN);
	return inet_ntop(AF_INET6, ip, text, INET6_ADDRSTRLEN);
}

bool port_is_named(const struct rdma_port *port, const char *name)
{
	const struct pci_dev *pci = port->dev->pci;
	struct pci_addr addr;

	return text_is(name, port->dev->name) || text_is(name, port->name) ||
	       text_is(name, fmt("%s:%d", port->dev->name, port->number)) ||
	       (port->netdev && text_is(name, port->netdev->name)) ||
	       (pci && pci_addr_parse(name, &addr) && !pci_addr_compare(addr, pci->addr));
}

enum via port_via(const struct rdma_port *port, enum via asked)
{
	if (asked != VIA_DEFAULT)
		return asked;
	return rdma_dev_is(port->dev, NIC_NEEDS_LIBFABRIC) ? VIA_LIBFABRIC : VIA_VERBS;
}

const char *libfabric_provider(const struct rdma_port *port)
{
	return rdma_dev_is(port->dev, NIC_NEEDS_LIBFABRIC) ? port->dev->family->provider : "verbs";
}

bool provider_is_tcp(const char *provider)
{
	return text_starts(provider, "tcp");
}
