// SPDX-License-Identifier: GPL-2.0
/* An RDMA device's ports and their GID tables. */
#include <linux/nsproxy.h>

#include "compat/rdma.h"
#include "gdr.h"

static u32 gdr_rate_mbps(const struct ib_port_attr *attr)
{
	/* By bit of active_speed: SDR, DDR, QDR, FDR10, FDR, EDR, HDR, NDR, XDR. */
	static const u32 lane_mbps[] = {
		2500, 5000, 10000, 10000, 14000, 25000, 50000, 100000, 200000,
	};
	int lanes = ib_width_enum_to_int(attr->active_width);
	unsigned int i;

	for (i = 0; lanes > 0 && i < ARRAY_SIZE(lane_mbps); i++)
		if (attr->active_speed == BIT(i))
			return lanes * lane_mbps[i];
	return 0;
}

static u32 gdr_mtu_bytes(enum ib_mtu mtu)
{
	return max(ib_mtu_enum_to_int(mtu), 0);
}

static u32 gdr_link_layer(struct ib_device *ibdev, u32 port)
{
	switch (rdma_port_get_link_layer(ibdev, port)) {
	case IB_LINK_LAYER_INFINIBAND:
		return GDR_LINK_INFINIBAND;
	case IB_LINK_LAYER_ETHERNET:
		return GDR_LINK_ETHERNET;
	default:
		return GDR_LINK_UNKNOWN;
	}
}

/* False, with @name untouched, for an interface of another network namespace. */
static bool gdr_netdev_name(struct net_device *ndev, char name[GDR_IFNAME_MAX])
{
	if (!net_eq(dev_net(ndev), current->nsproxy->net_ns))
		return false;
	/* Not strscpy(): it may copy the rest of an earlier name from beyond the NUL. */
	memcpy(name, ndev->name, strnlen(ndev->name, GDR_IFNAME_MAX - 1));
	return true;
}

/* Before 5.13 rdma_is_port_valid() and its users take a u8, which would wrap. */
static bool gdr_port_valid(struct ib_device *ibdev, u32 port)
{
	return port >= rdma_start_port(ibdev) && port <= rdma_end_port(ibdev);
}

static int gdr_read_port(struct ib_device *ibdev, struct gdr_port_args *args)
{
	struct ib_port_attr attr = {};
	struct net_device *ndev;
	int ret;

	if (!gdr_port_valid(ibdev, args->port))
		return -EINVAL;
	ret = ib_query_port(ibdev, args->port, &attr);
	if (ret)
		return ret < 0 ? ret : -EIO;

	args->state = attr.state <= IB_PORT_ACTIVE_DEFER ? attr.state : GDR_PORT_UNKNOWN;
	args->phys_state = attr.phys_state;
	args->link_layer = gdr_link_layer(ibdev, args->port);
	args->rate_mbps = gdr_rate_mbps(&attr);
	args->mtu_bytes = gdr_mtu_bytes(attr.active_mtu);
	args->max_mtu_bytes = gdr_mtu_bytes(attr.max_mtu);
	args->lid = attr.lid;
	args->sm_lid = attr.sm_lid;
	args->gid_slots = attr.gid_tbl_len;

	ndev = gdr_ib_get_netdev(ibdev, args->port);
	if (ndev) {
		gdr_netdev_name(ndev, args->netdev);
		dev_put(ndev);
	}
	return 0;
}

int gdr_query_port(struct gdr_port_args *args)
{
	struct gdr_device *ref;
	struct ib_device *ibdev = gdr_device_get(args->index, &ref);
	int ret;

	if (!ibdev)
		return -ENODEV;
	ret = gdr_read_port(ibdev, args);
	gdr_device_put(ref);
	return ret;
}

static u32 gdr_gid_type(struct ib_device *ibdev, u32 port, const struct ib_gid_attr *attr)
{
	if (rdma_protocol_ib(ibdev, port))
		return GDR_GID_IB;
	if (!rdma_protocol_roce(ibdev, port))
		return GDR_GID_UNKNOWN;
	return attr->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ? GDR_GID_ROCE_V2 : GDR_GID_ROCE_V1;
}

static bool gdr_read_gid(struct ib_device *ibdev, struct gdr_gid_args *args)
{
	const struct ib_gid_attr *attr = rdma_get_gid_attr(ibdev, args->port, args->slot);
	struct net_device *ndev;
	bool visible;

	if (IS_ERR(attr))
		return false;
	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr);
	/* A RoCE entry without an interface is being removed, and its namespace is unknown. */
	if (IS_ERR(ndev))
		visible = !rdma_protocol_roce(ibdev, args->port);
	else
		visible = gdr_netdev_name(ndev, args->netdev);
	rcu_read_unlock();
	if (visible) {
		args->type = gdr_gid_type(ibdev, args->port, attr);
		memcpy(args->gid, attr->gid.raw, sizeof(args->gid));
	}
	rdma_put_gid_attr(attr);
	return visible;
}

static int gdr_find_gid(struct ib_device *ibdev, struct gdr_gid_args *args)
{
	if (!gdr_port_valid(ibdev, args->port))
		return -EINVAL;
	for (; args->slot < ibdev->port_data[args->port].immutable.gid_tbl_len; args->slot++) {
		if (gdr_read_gid(ibdev, args))
			return 0;
		if (!(args->flags & GDR_QUERY_NEXT))
			break;
	}
	return -ENOENT;
}

int gdr_query_gid(struct gdr_gid_args *args)
{
	struct gdr_device *ref;
	struct ib_device *ibdev = gdr_device_get(args->index, &ref);
	int ret;

	if (!ibdev)
		return -ENODEV;
	ret = gdr_find_gid(ibdev, args);
	gdr_device_put(ref);
	return ret;
}
