// SPDX-License-Identifier: GPL-2.0
/* An RDMA core with no devices. It takes only a client that was compiled with its own headers. */
#include <linux/module.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

static char *client_name = "";
module_param(client_name, charp, 0444);

int ib_register_client(struct ib_client *client)
{
	if (WARN_ON(memchr_inv(client->only_in_ofed, 0, sizeof(client->only_in_ofed))))
		return -EINVAL;
	client_name = (char *)client->name;
	return 0;
}
EXPORT_SYMBOL(ib_register_client);

void ib_unregister_client(struct ib_client *client)
{
	client_name = "";
}
EXPORT_SYMBOL(ib_unregister_client);

/* Without a device, nothing calls these. */
void ib_set_client_data(struct ib_device *device, struct ib_client *client, void *data)
{
}
EXPORT_SYMBOL(ib_set_client_data);

void ib_register_event_handler(struct ib_event_handler *handler)
{
}
EXPORT_SYMBOL(ib_register_event_handler);

void ib_unregister_event_handler(struct ib_event_handler *handler)
{
}
EXPORT_SYMBOL(ib_unregister_event_handler);

int ib_query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	return -ENODEV;
}
EXPORT_SYMBOL(ib_query_port);

bool rdma_dev_access_netns(const struct ib_device *device, const struct net *net)
{
	return false;
}
EXPORT_SYMBOL(rdma_dev_access_netns);

const struct ib_gid_attr *rdma_get_gid_attr(struct ib_device *device, u32 port, int slot)
{
	return NULL;
}
EXPORT_SYMBOL(rdma_get_gid_attr);

void rdma_put_gid_attr(const struct ib_gid_attr *attr)
{
}
EXPORT_SYMBOL(rdma_put_gid_attr);

struct net_device *rdma_read_gid_attr_ndev_rcu(const struct ib_gid_attr *attr)
{
	return NULL;
}
EXPORT_SYMBOL(rdma_read_gid_attr_ndev_rcu);

struct net_device *ib_device_get_netdev(struct ib_device *device, u32 port)
{
	return NULL;
}
EXPORT_SYMBOL(ib_device_get_netdev);

enum rdma_link_layer rdma_port_get_link_layer(struct ib_device *device, u32 port)
{
	return IB_LINK_LAYER_UNSPECIFIED;
}
EXPORT_SYMBOL(rdma_port_get_link_layer);

struct rdma_restrack_entry *rdma_restrack_get_byid(struct ib_device *device,
						   enum rdma_restrack_type type, u32 id)
{
	return ERR_PTR(-ENOENT);
}
EXPORT_SYMBOL(rdma_restrack_get_byid);

int rdma_restrack_put(struct rdma_restrack_entry *res)
{
	return 0;
}
EXPORT_SYMBOL(rdma_restrack_put);

MODULE_DESCRIPTION("gdr test: OFED's RDMA core");
MODULE_LICENSE("GPL");
