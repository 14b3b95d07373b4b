// SPDX-License-Identifier: GPL-2.0
/* The ib_client: keeps the list of RDMA devices, and gives queries references to them. */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/pci.h>
#include <linux/slab.h>

#include "compat/rdma.h"
#include "gdr.h"

struct gdr_device {
	struct list_head node;
	struct ib_device *ibdev;
	struct gdr_device_args info;
	struct dentry *debugfs;
	struct ib_event_handler handler;
	refcount_t users; /* one for the list, one for each query in flight */
	struct completion unused;
};

/*
 * Guards gdr_devices and each entry's info.name. ib_core calls us with its own locks held, so
 * nothing that can wait happens under this one.
 */
static DEFINE_MUTEX(gdr_devices_lock);
static LIST_HEAD(gdr_devices);
static struct ib_client gdr_client;
static struct dentry *(*gdr_device_add_file)(u32 index)__read_mostly;

/* A sub-function's parent is an auxiliary device, with the PCI function above that. */
static bool gdr_find_pci_parent(struct device *dev, struct gdr_pci_addr *addr)
{
	while (dev && !dev_is_pci(dev))
		dev = dev->parent;
	if (dev)
		*addr = gdr_pci_addr(to_pci_dev(dev));
	return dev;
}

static void gdr_device_describe(struct ib_device *ibdev, struct gdr_device_args *info)
{
	struct module *owner = ibdev->ops.owner;
	u32 id = ibdev->ops.driver_id;

	info->index = ibdev->index;
	info->node_guid = be64_to_cpu(ibdev->node_guid);
	info->driver_id = id;
	info->first_port = rdma_start_port(ibdev);
	info->nr_ports = rdma_end_port(ibdev) - info->first_port + 1;
	strscpy(info->name, dev_name(&ibdev->dev), sizeof(info->name));
	strscpy(info->driver, owner ? owner->name : "built-in", sizeof(info->driver));
	if (gdr_ib_imports_dmabuf(ibdev))
		info->facts |= GDR_DEVICE_DMABUF;

	/* Older rxe and siw borrow their netdev's parent, which does none of their DMA. */
	if (!ibdev->dma_device || id == RDMA_DRIVER_RXE || id == RDMA_DRIVER_SIW)
		info->facts |= GDR_DEVICE_SOFTWARE;
	else if (gdr_find_pci_parent(ibdev->dma_device, &info->dma))
		info->facts |= GDR_DEVICE_PCI_DMA;
	if (id != RDMA_DRIVER_RXE && id != RDMA_DRIVER_SIW &&
	    gdr_find_pci_parent(ibdev->dev.parent, &info->parent))
		info->facts |= GDR_DEVICE_PCI_PARENT;
}

/* Uses ibdev->name, which a rename rewrites in place. A rename frees dev_name()'s string. */
static void gdr_device_announce(struct ib_device *ibdev, u32 kind, u32 port)
{
	struct gdr_event event = { .record.kind = kind, .index = ibdev->index, .port = port };

	strscpy(event.name, ibdev->name, sizeof(event.name));
	gdr_event_publish(&event, ibdev);
}

/* Older kernels call this in atomic context. */
static void gdr_device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	static const u8 port_kinds[] = {
		[IB_EVENT_PORT_ACTIVE] = GDR_EVENT_PORT_ACTIVE,
		[IB_EVENT_PORT_ERR] = GDR_EVENT_PORT_DOWN,
		[IB_EVENT_GID_CHANGE] = GDR_EVENT_GID_CHANGED,
		[IB_EVENT_LID_CHANGE] = GDR_EVENT_LID_CHANGED,
		[IB_EVENT_PKEY_CHANGE] = GDR_EVENT_PKEY_CHANGED,
		[IB_EVENT_SM_CHANGE] = GDR_EVENT_SM_CHANGED,
		[IB_EVENT_CLIENT_REREGISTER] = GDR_EVENT_REREGISTER,
	};
	unsigned int type = event->event;

	if (type < ARRAY_SIZE(port_kinds) && port_kinds[type])
		gdr_device_announce(handler->device, port_kinds[type], event->element.port_num);
	else if (type == IB_EVENT_DEVICE_FATAL)
		gdr_device_announce(handler->device, GDR_EVENT_DEVICE_FATAL, 0);
	else
		gdr_device_announce(handler->device, GDR_EVENT_DEVICE_OTHER, 0);
}

static int gdr_device_add(struct ib_device *ibdev)
{
	struct gdr_device *gdev = kzalloc(sizeof(*gdev), GFP_KERNEL);

	if (!gdev)
		return -ENOMEM;
	gdev->ibdev = ibdev;
	refcount_set(&gdev->users, 1);
	init_completion(&gdev->unused);
	gdr_device_describe(ibdev, &gdev->info);
	ib_set_client_data(ibdev, &gdr_client, gdev);

	mutex_lock(&gdr_devices_lock);
	list_add_tail(&gdev->node, &gdr_devices);
	mutex_unlock(&gdr_devices_lock);
	gdev->debugfs = gdr_device_add_file(ibdev->index);
	gdr_device_announce(ibdev, GDR_EVENT_DEVICE_ADDED, 0);
	INIT_IB_EVENT_HANDLER(&gdev->handler, ibdev, gdr_device_event);
	ib_register_event_handler(&gdev->handler);
	return 0;
}

GDR_DEFINE_CLIENT_ADD(gdr_client_add, gdr_device_add)

static void gdr_client_remove(struct ib_device *ibdev, void *data)
{
	struct gdr_device *gdev = data;

	if (!gdev)
		return;
	mutex_lock(&gdr_devices_lock);
	list_del(&gdev->node);
	mutex_unlock(&gdr_devices_lock);
	ib_unregister_event_handler(&gdev->handler);
	gdr_device_announce(ibdev, GDR_EVENT_DEVICE_REMOVED, 0);

	/* Wait here first, so that a wedged driver is not waited for inside debugfs's locks. */
	gdr_device_put(gdev);
	wait_for_completion(&gdev->unused);
	debugfs_remove(gdev->debugfs);
	kfree(gdev);
}

static void gdr_client_rename(struct ib_device *ibdev, void *data)
{
	struct gdr_device *gdev = data;

	if (!gdev)
		return;
	mutex_lock(&gdr_devices_lock);
	memset(gdev->info.name, 0, sizeof(gdev->info.name));
	strscpy(gdev->info.name, dev_name(&ibdev->dev), sizeof(gdev->info.name));
	mutex_unlock(&gdr_devices_lock);
	gdr_device_announce(ibdev, GDR_EVENT_DEVICE_RENAMED, 0);
}

static struct ib_client gdr_client = {
	.name = "gdr",
	.add = gdr_client_add,
	.remove = gdr_client_remove,
	.rename = gdr_client_rename,
	/* Otherwise ib_core hides devices without kernel verbs, such as EFA. */
	.no_kverbs_req = true,
};

/* The device in the caller's network namespace with the lowest index at or above @index. */
static struct gdr_device *gdr_device_find(u32 index)
{
	struct gdr_device *gdev, *best = NULL;

	lockdep_assert_held(&gdr_devices_lock);
	list_for_each_entry(gdev, &gdr_devices, node) {
		if (gdev->info.index < index || (best && best->info.index < gdev->info.index))
			continue;
		if (rdma_dev_access_netns(gdev->ibdev, current->nsproxy->net_ns))
			best = gdev;
	}
	return best;
}

/* The device stays usable, and its removal waits, until gdr_device_put(*ref). */
struct ib_device *gdr_device_get(u32 index, struct gdr_device **ref)
{
	struct ib_device *ibdev = NULL;

	mutex_lock(&gdr_devices_lock);
	*ref = gdr_device_find(index);
	if (*ref && (*ref)->info.index == index) {
		refcount_inc(&(*ref)->users);
		ibdev = (*ref)->ibdev;
	}
	mutex_unlock(&gdr_devices_lock);
	return ibdev;
}

void gdr_device_put(struct gdr_device *ref)
{
	if (refcount_dec_and_test(&ref->users))
		complete(&ref->unused);
}

int gdr_query_device(struct gdr_device_args *args)
{
	u32 flags = args->flags;
	struct gdr_device *gdev;
	int ret = -ENODEV;

	mutex_lock(&gdr_devices_lock);
	gdev = gdr_device_find(args->index);
	if (gdev && ((flags & GDR_QUERY_NEXT) || gdev->info.index == args->index)) {
		*args = gdev->info;
		args->flags = flags;
		ret = 0;
	}
	mutex_unlock(&gdr_devices_lock);
	return ret;
}

int gdr_rdma_init(struct dentry *(*add_file)(u32 index))
{
	gdr_device_add_file = add_file;
	return ib_register_client(&gdr_client);
}

void gdr_rdma_exit(void)
{
	ib_unregister_client(&gdr_client);
}
