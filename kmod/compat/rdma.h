/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between RDMA stacks. */
#ifndef GDR_COMPAT_RDMA_H
#define GDR_COMPAT_RDMA_H

#include <linux/netdevice.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_verbs.h>

#include "gdr_config.h"

/* Defines @name as an ib_client's add callback that calls "int fn(struct ib_device *)". */
#ifdef GDR_HAVE_CLIENT_ADD_INT
#define GDR_DEFINE_CLIENT_ADD(name, fn)          \
	static int name(struct ib_device *ibdev) \
	{                                        \
		return fn(ibdev);                \
	}
#else
#define GDR_DEFINE_CLIENT_ADD(name, fn)           \
	static void name(struct ib_device *ibdev) \
	{                                         \
		fn(ibdev);                        \
	}
#endif

static inline bool gdr_ib_imports_dmabuf(struct ib_device *ibdev)
{
#ifdef GDR_HAVE_DMABUF_MR
	return ibdev->ops.reg_user_mr_dmabuf;
#else
	return false;
#endif
}

/*
 * The caller does dev_put(). If ib_device_get_netdev() is not exported, GID 0 gives the interface.
 */
static inline struct net_device *gdr_ib_get_netdev(struct ib_device *ibdev, u32 port)
{
#ifdef GDR_HAVE_DEVICE_GET_NETDEV
	return ib_device_get_netdev(ibdev, port);
#else
	const struct ib_gid_attr *attr = rdma_get_gid_attr(ibdev, port, 0);
	struct net_device *ndev;

	if (IS_ERR(attr))
		return NULL;
	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(attr);
	if (IS_ERR(ndev))
		ndev = NULL;
	else
		dev_hold(ndev);
	rcu_read_unlock();
	rdma_put_gid_attr(attr);
	return ndev;
#endif
}

#endif
