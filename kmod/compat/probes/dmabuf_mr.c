// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

bool probe(struct ib_device *ibdev)
{
	return ibdev->ops.reg_user_mr_dmabuf;
}
