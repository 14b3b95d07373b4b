// SPDX-License-Identifier: GPL-2.0
#include "sys/netlink.h"

#include <errno.h>
#include <net/if.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/route/addr.h>
#include <rdma/rdma_netlink.h>

/* For each message of a dump, the kernel walks its table from the start. So ask for large ones. */
#define MESSAGE_BYTES 32768

struct exchange {
	void (*visit)(struct nlattr **attrs, void *data);
	void *data;
	int err;
};

static int on_message(struct nl_msg *msg, void *data)
{
	struct nlattr *attrs[RDMA_NLDEV_ATTR_MAX + 1];
	struct exchange *exchange = data;

	if (exchange->visit && !nlmsg_parse(nlmsg_hdr(msg), 0, attrs, RDMA_NLDEV_ATTR_MAX, NULL))
		exchange->visit(attrs, exchange->data);
	return NL_OK;
}

/* libnl folds errnos into fewer codes of its own; the kernel's is the one worth reporting. */
static int on_error(struct sockaddr_nl *from, struct nlmsgerr *error, void *data)
{
	((struct exchange *)data)->err = error->error;
	return NL_STOP;
}

/* A dump that fails part of the way ends like any other, but with an errno. */
static int on_finish(struct nl_msg *msg, void *data)
{
	if (nlmsg_datalen(nlmsg_hdr(msg)) >= (int)sizeof(int))
		((struct exchange *)data)->err = MIN(*(int *)nlmsg_data(nlmsg_hdr(msg)), 0);
	return NL_STOP;
}

static struct nl_msg *rdma_message(int command, int flags)
{
	return must(nlmsg_alloc_simple(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command),
				       NLM_F_REQUEST | flags));
}

/* Frees @msg. */
static int rdma_exchange(struct nl_msg *msg, void (*visit)(struct nlattr **, void *), void *data)
{
	struct exchange exchange = { .visit = visit, .data = data };
	struct nl_sock *sock = nl_socket_alloc();
	int ret = -EPROTONOSUPPORT;

	if (sock && !nl_connect(sock, NETLINK_RDMA)) {
		nl_socket_disable_auto_ack(sock);
		nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, on_message, &exchange);
		nl_socket_modify_cb(sock, NL_CB_FINISH, NL_CB_CUSTOM, on_finish, &exchange);
		nl_socket_set_msg_buf_size(sock, MESSAGE_BYTES);
		nl_socket_modify_err_cb(sock, NL_CB_CUSTOM, on_error, &exchange);
		ret = nl_send_auto(sock, msg) < 0 || nl_recvmsgs_default(sock) < 0 ? -EIO : 0;
	}
	nl_socket_free(sock);
	nlmsg_free(msg);
	return exchange.err ? exchange.err : ret;
}

struct lookup {
	const char *name;
	int64_t index;
};

static void match_device(struct nlattr **attrs, void *data)
{
	struct lookup *lookup = data;

	if (attrs[RDMA_NLDEV_ATTR_DEV_NAME] && attrs[RDMA_NLDEV_ATTR_DEV_INDEX] &&
	    text_is(nla_get_string(attrs[RDMA_NLDEV_ATTR_DEV_NAME]), lookup->name))
		lookup->index = nla_get_u32(attrs[RDMA_NLDEV_ATTR_DEV_INDEX]);
}

int64_t netlink_device_index(const char *device)
{
	struct lookup lookup = { device, -ENODEV };
	int ret = rdma_exchange(rdma_message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP), match_device,
				&lookup);

	return ret ? ret : lookup.index;
}

static struct nl_msg *indexed_message(uint32_t index, int command, int flags)
{
	struct nl_msg *msg = rdma_message(command, flags);

	nla_put_u32(msg, RDMA_NLDEV_ATTR_DEV_INDEX, index);
	return msg;
}

static const struct resource_table {
	int command, table, id, parent;
} resource_tables[NR_RESOURCE_KINDS] = {
	[RESOURCE_CONTEXT] = { RDMA_NLDEV_CMD_RES_CTX_GET, RDMA_NLDEV_ATTR_RES_CTX,
			       RDMA_NLDEV_ATTR_RES_CTXN, RDMA_NLDEV_ATTR_UNSPEC },
	[RESOURCE_PD] = { RDMA_NLDEV_CMD_RES_PD_GET, RDMA_NLDEV_ATTR_RES_PD,
			  RDMA_NLDEV_ATTR_RES_PDN, RDMA_NLDEV_ATTR_RES_CTXN },
	[RESOURCE_REGION] = { RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR,
			      RDMA_NLDEV_ATTR_RES_MRN, RDMA_NLDEV_ATTR_RES_PDN },
	[RESOURCE_QP] = { RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP,
			  RDMA_NLDEV_ATTR_RES_LQPN, RDMA_NLDEV_ATTR_RES_PDN },
};

struct resource_dump {
	const struct resource_table *table;
	rdma_resources *list;
};

static int64_t u32_or(const struct nlattr *attr, int64_t otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

/* Only mlx5 says so, among its own attributes. */
static bool is_on_demand(const struct nlattr *driver)
{
	struct nlattr *attr;
	int left;

	nla_for_each_nested(attr, driver, left)
		if (nla_type(attr) == RDMA_NLDEV_ATTR_DRIVER_STRING && !nla_strcmp(attr, "odp"))
			return true;
	return false;
}

static void take_resource(const struct resource_dump *dump, struct nlattr *entry)
{
	struct nlattr *attrs[RDMA_NLDEV_ATTR_MAX + 1];
	const rdma_resources *list = dump->list;
	struct rdma_resource *resource;

	if (nla_parse_nested(attrs, RDMA_NLDEV_ATTR_MAX, entry, NULL) || !attrs[dump->table->id] ||
	    attrs[RDMA_NLDEV_ATTR_RES_KERN_NAME])
		return;
	/* The kernel resumes a dump by position, so an entry comes twice if one is added before it.
	 */
	if (list->len && nla_get_u32(attrs[dump->table->id]) <= list->at[list->len - 1]->id)
		return;
	resource = pool_new(struct rdma_resource);
	resource->id = nla_get_u32(attrs[dump->table->id]);
	resource->thread = (int)u32_or(attrs[RDMA_NLDEV_ATTR_RES_PID], 0);
	resource->parent = u32_or(attrs[dump->table->parent], -1);
	resource->port = u32_or(attrs[RDMA_NLDEV_ATTR_PORT_INDEX], 0);
	if (attrs[RDMA_NLDEV_ATTR_RES_STATE])
		resource->state = nla_get_u8(attrs[RDMA_NLDEV_ATTR_RES_STATE]);
	if (attrs[RDMA_NLDEV_ATTR_RES_MRLEN])
		resource->bytes = nla_get_u64(attrs[RDMA_NLDEV_ATTR_RES_MRLEN]);
	resource->on_demand = attrs[RDMA_NLDEV_ATTR_DRIVER] &&
			      is_on_demand(attrs[RDMA_NLDEV_ATTR_DRIVER]);
	list_add(dump->list, resource);
}

static void take_resources(struct nlattr **attrs, void *data)
{
	const struct resource_dump *dump = data;
	struct nlattr *entry;
	int left;

	if (attrs[dump->table->table])
		nla_for_each_nested(entry, attrs[dump->table->table], left)
			take_resource(dump, entry);
}

int netlink_resources(uint32_t index, enum resource_kind kind, rdma_resources *list)
{
	struct resource_dump dump = { &resource_tables[kind], list };

	*list = (rdma_resources){ 0 };
	return rdma_exchange(indexed_message(index, dump.table->command, NLM_F_DUMP),
			     take_resources, &dump);
}

static void take_qp_count(struct nlattr **attrs, void *data)
{
	struct nlattr *fields[RDMA_NLDEV_ATTR_MAX + 1], *entry;
	int left;

	if (!attrs[RDMA_NLDEV_ATTR_RES_SUMMARY])
		return;
	nla_for_each_nested(entry, attrs[RDMA_NLDEV_ATTR_RES_SUMMARY], left)
		if (!nla_parse_nested(fields, RDMA_NLDEV_ATTR_MAX, entry, NULL) &&
		    fields[RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME] &&
		    !nla_strcmp(fields[RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME], "qp"))
			*(int64_t *)data = (int64_t)nla_get_u64(
				fields[RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR]);
}

int64_t netlink_count_qps(uint32_t index)
{
	int64_t count = -ENODATA;
	int ret = rdma_exchange(indexed_message(index, RDMA_NLDEV_CMD_RES_GET, 0), take_qp_count,
				&count);

	return ret ? ret : count;
}

static void take_netdev(struct nlattr **attrs, void *data)
{
	if (attrs[RDMA_NLDEV_ATTR_NDEV_NAME])
		*(const char **)data = fmt("%s", nla_get_string(attrs[RDMA_NLDEV_ATTR_NDEV_NAME]));
}

int netlink_port_netdev(const char *device, uint32_t port, const char **netdev)
{
	int64_t index = netlink_device_index(device);
	struct nl_msg *msg;
	int ret;

	*netdev = NULL;
	if (index < 0)
		return (int)index;
	msg = indexed_message(index, RDMA_NLDEV_CMD_PORT_GET, 0);
	nla_put_u32(msg, RDMA_NLDEV_ATTR_PORT_INDEX, port);
	ret = rdma_exchange(msg, take_netdev, netdev);
	return ret || *netdev ? ret : -ENOENT;
}

int netlink_add_rxe(const char *device, const char *netdev)
{
	struct nl_msg *msg = rdma_message(RDMA_NLDEV_CMD_NEWLINK, NLM_F_ACK);

	nla_put_string(msg, RDMA_NLDEV_ATTR_DEV_NAME, device);
	nla_put_string(msg, RDMA_NLDEV_ATTR_LINK_TYPE, "rxe");
	nla_put_string(msg, RDMA_NLDEV_ATTR_NDEV_NAME, netdev);
	return rdma_exchange(msg, NULL, NULL);
}

int netlink_del_link(const char *device)
{
	int64_t index = netlink_device_index(device);

	return index < 0 ? (int)index :
			   rdma_exchange(indexed_message(index, RDMA_NLDEV_CMD_DELLINK, NLM_F_ACK),
					 NULL, NULL);
}

static void take_address(struct nl_object *object, void *data)
{
	struct rtnl_addr *addr = (struct rtnl_addr *)object;
	struct nl_addr *local = rtnl_addr_get_local(addr);
	struct nl_address *address = pool_new(struct nl_address);
	size_t len = local ? nl_addr_get_len(local) : 0;
	char name[IF_NAMESIZE];

	if ((len != 4 && len != 16) || !if_indextoname(rtnl_addr_get_ifindex(addr), name))
		return;
	address->netdev = fmt("%s", name);
	address->ip.s6_addr16[5] = 0xffff;
	memcpy(&address->ip.s6_addr[16 - len], nl_addr_get_binary_addr(local), len);
	address->prefix_bits = rtnl_addr_get_prefixlen(addr) + (len == 4 ? 96 : 0);
	list_add((nl_addresses *)data, address);
}

int netlink_addresses(nl_addresses *addresses)
{
	struct nl_sock *sock = nl_socket_alloc();
	struct nl_cache *cache;
	int ret = -EIO;

	if (sock && !nl_connect(sock, NETLINK_ROUTE) && !rtnl_addr_alloc_cache(sock, &cache)) {
		nl_cache_foreach(cache, take_address, addresses);
		nl_cache_free(cache);
		ret = 0;
	}
	nl_socket_free(sock);
	return ret;
}
