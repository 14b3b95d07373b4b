// SPDX-License-Identifier: GPL-2.0
/*
 * Refuses to start on an RDMA stack other than the one that the module was built for, whose
 * structs have other layouts. Symbol versions do that too, but not every kernel has them.
 */
#include "gdr.h"
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/sysfs.h>

#ifdef GDR_HAVE_OFED
#define GDR_RDMA_STACK "ofed"
#else
#define GDR_RDMA_STACK "inbox"
#endif

MODULE_INFO(rdma_stack, GDR_RDMA_STACK);

/* Every module of MLNX_OFED and DOCA links to mlx_compat, which /sys/module shows. */
static bool gdr_core_is_ofed(void)
{
	struct kobject *compat = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, "mlx_compat");
	struct kernfs_node *holders, *core;

	if (!compat)
		return false;
	holders = compat->sd ? sysfs_get_dirent(compat->sd, "holders") : NULL;
	core = holders ? sysfs_get_dirent(holders, "ib_core") : NULL;
	sysfs_put(core);
	sysfs_put(holders);
	kobject_put(compat);
	return core;
}

int gdr_stack_check(void)
{
	/* Without module unloading the kernel keeps no holders. */
	if (!IS_ENABLED(CONFIG_MODULE_UNLOAD) || gdr_core_is_ofed() == __is_defined(GDR_HAVE_OFED))
		return 0;
	pr_err("gdr: built for the %s RDMA stack, but ib_core is from another; rebuild gdr\n",
	       GDR_RDMA_STACK);
	return -ENOEXEC;
}
