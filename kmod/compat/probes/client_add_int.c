// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>

int probe(struct ib_client *client, struct ib_device *ibdev)
{
	return client->add(ibdev);
}
