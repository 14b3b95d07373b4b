// SPDX-License-Identifier: GPL-2.0
/* A peer-memory client that gdr has never heard of. */
#include <linux/module.h>

#include "peer_api.h"

static int __init client_init(void)
{
	return ib_register_peer_memory_client("client", NULL) ? 0 : -EINVAL;
}

static void __exit client_exit(void)
{
}

module_init(client_init);
module_exit(client_exit);
MODULE_DESCRIPTION("gdr test: peer-memory client");
MODULE_LICENSE("GPL");
