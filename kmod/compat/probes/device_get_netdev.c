// SPDX-License-Identifier: GPL-2.0
/* export: ib_device_get_netdev */
#include <rdma/ib_verbs.h>

struct net_device *probe(struct ib_device *ibdev)
{
	return ib_device_get_netdev(ibdev, 1);
}
