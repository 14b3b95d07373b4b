// SPDX-License-Identifier: GPL-2.0
/* Behaves as nvidia-peermem does when it was built without the peer-memory API. */
#include <linux/module.h>

static int __init stub_init(void)
{
	return -EINVAL;
}

module_init(stub_init);
MODULE_DESCRIPTION("gdr test: stub peer-memory client");
MODULE_LICENSE("GPL");
