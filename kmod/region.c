// SPDX-License-Identifier: GPL-2.0
/* The addresses of memory regions, which RDMA netlink leaves out. */
#include <linux/capability.h>
#include <linux/sched.h>

#include "compat/rdma.h"
#include "gdr.h"

static int gdr_read_region(struct rdma_restrack_entry *res, struct gdr_region_args *args)
{
	const struct ib_mr *mr = container_of(res, struct ib_mr, res);
	struct task_struct *task = READ_ONCE(res->task);

	if (rdma_is_kernel_res(res) || !task)
		return -ENOENT;
	args->pid = task_tgid_vnr(task);
	if (!args->pid)
		return -ENOENT;
	/* ibv_rereg_mr() changes these in place. */
	args->address = READ_ONCE(mr->iova);
	args->bytes = READ_ONCE(mr->length);
	return 0;
}

int gdr_query_region(struct gdr_region_args *args)
{
	struct rdma_restrack_entry *res;
	struct gdr_device *ref;
	struct ib_device *ibdev;
	int ret;

	/* An address gives away a process's layout, which /proc/PID/maps guards in this way. */
	if (!capable(CAP_SYS_PTRACE))
		return -EPERM;
	ibdev = gdr_device_get(args->index, &ref);
	if (!ibdev)
		return -ENODEV;
	res = rdma_restrack_get_byid(ibdev, RDMA_RESTRACK_MR, args->id);
	if (IS_ERR(res)) {
		ret = PTR_ERR(res);
	} else {
		/* Deregistration waits for this reference, so nothing may sleep while we hold it.
		 */
		ret = gdr_read_region(res, args);
		rdma_restrack_put(res);
	}
	gdr_device_put(ref);
	return ret;
}
