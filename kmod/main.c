// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "compat/compat.h"
#include "gdr.h"

static int __init gdr_init(void)
{
	int ret = gdr_stack_check();

	if (ret)
		return ret;
	ret = gdr_dmabuf_init();
	if (ret)
		return ret;
	gdr_trace_init();
	gdr_debugfs_init();
	ret = gdr_modules_init();
	if (ret)
		goto remove_debugfs;
	ret = gdr_rdma_init(gdr_debugfs_add_device);
	if (ret)
		goto stop_modules;
	ret = gdr_chardev_init();
	if (ret)
		goto stop_rdma;
	gdr_debugfs_publish();
	return 0;

stop_rdma:
	gdr_rdma_exit();
stop_modules:
	gdr_modules_exit();
remove_debugfs:
	gdr_debugfs_exit();
	gdr_dmabuf_exit();
	return ret;
}

static void __exit gdr_exit(void)
{
	gdr_chardev_exit();
	gdr_rdma_exit();
	gdr_modules_exit();
	gdr_trace_exit();
	gdr_debugfs_exit();
	gdr_dmabuf_exit();
}

module_init(gdr_init);
module_exit(gdr_exit);

MODULE_DESCRIPTION("Reports the kernel's view of GPUDirect RDMA");
MODULE_LICENSE("GPL");
MODULE_VERSION(GDR_VERSION);
