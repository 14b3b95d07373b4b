// SPDX-License-Identifier: GPL-2.0
#include "sys/netlink.h"

#include <errno.h>
#include <net/if.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/route/addr.h>
#include <rdma/rdma_netlink.h>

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

/* A message about the named device. */
static int device_message(const char *device, int command, int flags, struct nl_msg **msg)
{
	struct lookup lookup = { device, -1 };
	int ret = rdma_exchange(rdma_message(RDMA_NLDEV_CMD_GET, NLM_F_DUMP), match_device,
				&lookup);

	if (ret || lookup.index < 0)
		return ret ? ret : -ENODEV;
	*msg = rdma_message(command, flags);
	nla_put_u32(*msg, RDMA_NLDEV_ATTR_DEV_INDEX, lookup.index);
	return 0;
}

static void take_netdev(struct nlattr **attrs, void *data)
{
	if (attrs[RDMA_NLDEV_ATTR_NDEV_NAME])
		*(const char **)data = fmt("%s", nla_get_string(attrs[RDMA_NLDEV_ATTR_NDEV_NAME]));
}

int netlink_port_netdev(const char *device, uint32_t port, const char **netdev)
{
	struct nl_msg *msg;
	int ret = device_message(device, RDMA_NLDEV_CMD_PORT_GET, 0, &msg);

	*netdev = NULL;
	if (ret)
		return ret;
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
	struct nl_msg *msg;
	int ret = device_message(device, RDMA_NLDEV_CMD_DELLINK, NLM_F_ACK, &msg);

	return ret ? ret : rdma_exchange(msg, NULL, NULL);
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
