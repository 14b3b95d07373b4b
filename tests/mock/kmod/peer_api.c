// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for OFED's peer-memory core: exports the API, and drives the clients' callbacks for
 * requests on /dev/mock_peer, as for the NIC at nic_bus:00.0.
 */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>

#include "peer_api.h"
#include "requests.h"

static uint nic_bus = 4;
module_param(nic_bus, uint, 0644);
/* Passes over the clients that invalidate, as if only a persistent one had registered. */
static bool persistent_only;
module_param(persistent_only, bool, 0644);

struct peer {
	struct list_head node;
	const struct peer_memory_client *client;
	bool invalidates, unmaps_itself;
};

struct region {
	struct peer *peer;
	struct file *file;
	struct pci_dev *nic;
	struct sg_table table;
	void *context;
	bool mapped;
	u32 id;
};

static DECLARE_RWSEM(peers_lock);
static LIST_HEAD(peers);
static DEFINE_XARRAY_ALLOC1(regions);

static void unmap(struct region *region)
{
	region->peer->client->dma_unmap(&region->table, region->context, &region->nic->dev);
	region->peer->client->put_pages(&region->table, region->context);
}

/* No test deregisters a region while its memory is being freed. */
static int ib_invalidate_peer_memory(void *handle, u64 core_context)
{
	struct region *region = xa_load(&regions, core_context);

	if (!region)
		return 0;
	if (region->mapped && !region->peer->unmaps_itself)
		unmap(region);
	region->mapped = false;
	return 0;
}

static void destroy(struct region *region)
{
	xa_erase(&regions, region->id);
	if (region->mapped)
		unmap(region);
	if (region->peer && region->peer->client->release)
		region->peer->client->release(region->context);
	pci_dev_put(region->nic);
	kfree(region);
}

static int pin(struct region *region, const struct mock_range *range)
{
	const struct peer_memory_client *client;
	struct peer *peer;
	int ret, nr_mapped;

	down_read(&peers_lock);
	list_for_each_entry(peer, &peers, node)
		if (!region->peer && !(persistent_only && peer->invalidates) &&
		    peer->client->acquire(range->address, range->bytes, NULL, NULL,
					  &region->context) > 0)
			region->peer = peer;
	up_read(&peers_lock);
	if (!region->peer)
		return -EFAULT;
	client = region->peer->client;
	ret = client->get_pages(range->address, range->bytes, 1, 0, NULL, region->context,
				region->id);
	if (ret)
		return ret;
	ret = client->dma_map(&region->table, region->context, &region->nic->dev, 0, &nr_mapped);
	if (ret) {
		client->put_pages(&region->table, region->context);
		return ret;
	}
	client->get_page_size(region->context);
	region->mapped = true;
	return 0;
}

static long register_range(struct file *file, const struct mock_range *range)
{
	struct region *region = kzalloc(sizeof(*region), GFP_KERNEL);
	int ret;

	if (!region)
		return -ENOMEM;
	region->file = file;
	region->nic = pci_get_domain_bus_and_slot(0, nic_bus, 0);
	ret = region->nic ? xa_alloc(&regions, &region->id, region, xa_limit_31b, GFP_KERNEL) :
			    -ENODEV;
	if (!ret)
		ret = pin(region, range);
	if (!ret)
		return region->id;
	destroy(region);
	return ret;
}

static long peer_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct mock_range range;
	struct region *region;

	if (cmd == MOCK_PEER_REGISTER)
		return copy_from_user(&range, (void __user *)arg, sizeof(range)) ?
			       -EFAULT :
			       register_range(file, &range);
	region = xa_load(&regions, arg);
	if (!region || region->file != file)
		return -EINVAL;
	destroy(region);
	return 0;
}

static struct region *region_of(struct file *file)
{
	struct region *region, *found = NULL;
	unsigned long id;

	xa_lock(&regions);
	xa_for_each(&regions, id, region)
		if (region->file == file)
			found = region;
	xa_unlock(&regions);
	return found;
}

static int peer_release(struct inode *inode, struct file *file)
{
	struct region *region;

	while ((region = region_of(file)))
		destroy(region);
	return 0;
}

void *ib_register_peer_memory_client(const struct peer_memory_client *client,
				     peer_invalidate_t *invalidate)
{
	struct peer *other, *peer = kzalloc(sizeof(*peer), GFP_KERNEL);
	bool taken = false;

	if (!peer)
		return NULL;
	peer->client = client;
	peer->invalidates = invalidate;
	peer->unmaps_itself = client->version[15] == 1 && client->extended_bytes &&
			      client->flags & PEER_INVALIDATE_UNMAPS;
	if (invalidate)
		*invalidate = ib_invalidate_peer_memory;
	down_write(&peers_lock);
	list_for_each_entry(other, &peers, node)
		taken |= !strcmp(other->client->name, client->name);
	if (!taken)
		list_add_tail(&peer->node, &peers);
	up_write(&peers_lock);
	if (!taken)
		return peer;
	kfree(peer);
	return NULL;
}
EXPORT_SYMBOL(ib_register_peer_memory_client);

void ib_unregister_peer_memory_client(void *handle)
{
	down_write(&peers_lock);
	list_del(&((struct peer *)handle)->node);
	up_write(&peers_lock);
	kfree(handle);
}
EXPORT_SYMBOL(ib_unregister_peer_memory_client);

static const struct file_operations fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = peer_ioctl,
	.release = peer_release,
};

static struct miscdevice misc = { .minor = MISC_DYNAMIC_MINOR, .name = "mock_peer", .fops = &fops };

module_driver(misc, misc_register, misc_deregister);
MODULE_DESCRIPTION("gdr test: peer-memory core");
MODULE_LICENSE("GPL");
