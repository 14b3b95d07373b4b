// SPDX-License-Identifier: GPL-2.0
/* What storage across the network needs besides nvidia-fs. */
#include <arpa/inet.h>

#include "analysis/gds/parts.h"
#include "analysis/routes.h"

/* The most specific list wins: the mount's, then the filesystem's, then the global one. */
static const struct setting *address_list(const struct cufile_config *config,
					  const struct gds_mount *mount)
{
	const char *section = mount->kind->section, *path = mount->mount->path;
	const char *keys[] = {
		fmt("fs.%s.mount_table.%s.rdma_dev_addr_list", section, path),
		fmt("fs.%s.mount_table.%s/.rdma_dev_addr_list", section, path),
		fmt("fs.%s.rdma_dev_addr_list", section),
		"properties.rdma_dev_addr_list",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (cufile_get(config, keys[i]) && cufile_get(config, keys[i])->items.len)
			return cufile_get(config, keys[i]);
	return NULL;
}

/* A sysroot has each interface's subnets, but not its addresses. */
static bool port_has_ip(const struct node *node, const struct rdma_port *port,
			const struct in6_addr *ip)
{
	list_each(gid, &port->gids)
		if (ip_same_prefix(&gid->raw, ip, 128))
			return true;
	if (!port->netdev)
		return false;
	list_each(own, &port->netdev->addresses)
		if (ip_same_prefix(&own->ip, ip, node->live ? 128 : own->prefix_bits))
			return true;
	return false;
}

static bool address_is_ours(const struct node *node, const char *text)
{
	struct in6_addr ip;

	if (inet_pton(AF_INET6, fmt("::ffff:%s", text), &ip) != 1 &&
	    inet_pton(AF_INET6, text, &ip) != 1)
		return node_rdma(node, text);
	list_each(port, &node->ports)
		if (port_has_ip(node, port, &ip))
			return true;
	return false;
}

static void judge_addresses(const struct gds_context *c, struct gds_mount *mount)
{
	const struct cufile_config *config = &c->storage->config;
	const struct setting *list = address_list(config, mount);
	bool needed = mount->kind->write_key;
	strings foreign = { 0 };

	if (!needed && cufile_flag(config, "properties.rdma_dynamic_routing") != ANSWER_YES)
		return;
	if (!list) {
		gds_add(&mount->obstacles, GDS_RDMA_ADDRESSES, needed ? SEV_FAIL : SEV_WARN, NULL,
			"rdma_dev_addr_list is empty, but %s needs it",
			needed ? mount->kind->name : "dynamic routing");
		return;
	}
	list_each(address, &list->items)
		if (!address_is_ours(c->node, address))
			list_add(&foreign, address);
	if (foreign.len)
		gds_add(&mount->obstacles, GDS_RDMA_ADDRESSES,
			needed && foreign.len == list->items.len ? SEV_FAIL : SEV_WARN, NULL,
			"%s has entries that match no RDMA port on this node: %s", list->name,
			strings_brief(&foreign, 8));
}

static void judge_peer_type(const struct gds_context *c, struct gds_mount *mount)
{
	const struct cufile_config *config = &c->storage->config;
	const struct setting *type = cufile_get(config, "properties.rdma_peer_type");
	bool dmabuf = type && text_is(type->value, "dmabuf");
	const struct reg_method *method = NULL;

	list_each(route, c->routes)
		if (route->gpu_state == GPU_USABLE && (!method || method->usable != ANSWER_YES))
			method = dmabuf ? &route->dmabuf : &route->peermem;
	if (method && method->usable == ANSWER_NO)
		gds_add(&mount->obstacles, GDS_PEER_TYPE, SEV_FAIL, NULL,
			"rdma_peer_type is %s, which does not work here: %s",
			dmabuf ? "dmabuf" : "peer_mem", method->why);
	else if (method && method->usable == ANSWER_UNKNOWN)
		gds_add_unread(&mount->obstacles, GDS_PEER_TYPE, NULL,
			       "the node's support for registering GPU memory", (struct fact){ 0 });
}

static void judge_user_rdma(const struct gds_context *c, struct gds_mount *mount)
{
	bool reachable = false;

	list_each(dev, &c->node->rdma)
		reachable |= rdma_reachable(dev);
	if (!reachable)
		gds_add(&mount->obstacles, GDS_NO_ACCESS, SEV_FAIL, "/dev/infiniband",
			"%s needs a uverbs device, but none can be opened", mount->kind->name);
	else if (!known(c->node->libraries.rdmacm_access))
		gds_add(&mount->obstacles, GDS_NO_ACCESS, SEV_FAIL, "/dev/infiniband/rdma_cm",
			"%s needs /dev/infiniband/rdma_cm: %s", mount->kind->name,
			fact_why(c->node->libraries.rdmacm_access));
	else
		judge_peer_type(c, mount);
}

void gds_judge_rdma(const struct gds_context *c, struct gds_mount *mount)
{
	const struct mount *m = mount->mount;
	const char *protocol = mount_option(m, "proto");
	bool active = false;

	list_each(port, &c->node->ports)
		active |= port_active(port) && !port->dev->software;
	if (mount->kind == &gds_kinds[KIND_NFS] && !text_starts(protocol, "rdma"))
		gds_add(&mount->obstacles, GDS_NFS_TCP, SEV_FAIL, NULL,
			"%s is mounted with proto=%s", m->path, protocol ? protocol : "tcp");
	if (!active) {
		if (unread(c->node->rdma_list))
			gds_add_unread(&mount->obstacles, GDS_NO_RDMA, NULL,
				       "the list of RDMA devices", c->node->rdma_list);
		else
			gds_add(&mount->obstacles, GDS_NO_RDMA, SEV_FAIL, NULL,
				"%s is on %s, but no hardware RDMA port is active", m->path,
				mount->kind->name);
		return;
	}
	/* LNet may add RDMA rails to a server that was named by its TCP address. */
	if (mount->kind == &gds_kinds[KIND_LUSTRE] && text_has(m->source, "@tcp"))
		gds_add_unread(&mount->obstacles, GDS_NO_RDMA, m->source,
			       "LNet's transport to a server with a TCP address",
			       (struct fact){ 0 });
	if (mount->kind->section)
		judge_addresses(c, mount);
	if (mount->kind->write_key)
		judge_user_rdma(c, mount);
}
