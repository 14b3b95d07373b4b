// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/pci.h>
#include <linux/uaccess.h>
#include <rdma/ib_verbs.h>

int probe(struct ib_client *client)
{
	return ib_register_client(client);
}
