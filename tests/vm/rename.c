// SPDX-License-Identifier: GPL-2.0
/* rename-device NAME TIMES INDEX: renames an RDMA device repeatedly, faster than `rdma` can. */
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

struct request {
	struct nlmsghdr header;
	struct nlattr index_attribute;
	__u32 index;
	struct nlattr name_attribute;
	char name[16];
};

int main(int argc, char **argv)
{
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
	struct request request = {
		{ sizeof(request), RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_SET),
		  NLM_F_REQUEST },
		{ sizeof(struct nlattr) + sizeof(request.index), RDMA_NLDEV_ATTR_DEV_INDEX },
		argc > 3 ? strtoul(argv[3], NULL, 10) : 0,
		{ sizeof(struct nlattr) + sizeof(request.name), RDMA_NLDEV_ATTR_DEV_NAME },
	};

	for (long left = argc > 3 ? strtol(argv[2], NULL, 10) : 0; left > 0; left--) {
		snprintf(request.name, sizeof(request.name), "%s", left % 2 ? argv[1] : "other");
		if (send(fd, &request, sizeof(request), 0) < 0)
			return 1;
	}
	return argc <= 3;
}
