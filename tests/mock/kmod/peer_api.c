// SPDX-License-Identifier: GPL-2.0
/* Stands in for the module that exports the peer-memory API. */
#include <linux/module.h>

#include "peer_api.h"

void *ib_register_peer_memory_client(const void *client, void *invalidate)
{
	return (void *)client;
}
EXPORT_SYMBOL(ib_register_peer_memory_client);

MODULE_DESCRIPTION("gdr test: peer-memory exporter");
MODULE_LICENSE("GPL");
