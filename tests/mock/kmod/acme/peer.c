// SPDX-License-Identifier: GPL-2.0
/* The peer-memory client. It claims any address inside a mapping of the device file. */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <peer_api.h>

#include "acme.h"

/* Whole pages of a buffer, which one region uses. */
struct acme_claim {
	struct list_head node; /* in the buffer's list while it is pinned and not invalidated */
	struct acme_buffer *buffer;
	u64 offset, bytes, ticket;
	struct acme_mapping mapping;
};

static void *client_handle;
static peer_invalidate_t invalidate;

static struct acme_claim *new_claim(struct vm_area_struct *vma, unsigned long address, size_t bytes)
{
	struct acme_claim *claim = kzalloc(sizeof(*claim), GFP_KERNEL);

	if (!claim)
		return NULL;
	INIT_LIST_HEAD(&claim->node);
	claim->buffer = vma->vm_file->private_data;
	kref_get(&claim->buffer->users);
	if (acme_bug != BUG_WRONG_OFFSET)
		claim->offset = (vma->vm_pgoff << PAGE_SHIFT) +
				((address - vma->vm_start) & PAGE_MASK);
	claim->bytes = PAGE_ALIGN(offset_in_page(address) + bytes);
	return claim;
}

static int claim_range(unsigned long address, size_t bytes, void *unused, char *name,
		       void **context)
{
	struct vm_area_struct *vma;

	*context = NULL;
	mmap_read_lock(current->mm);
	vma = find_vma(current->mm, address);
	if (vma && vma->vm_start <= address && bytes <= vma->vm_end - address && vma->vm_file &&
	    vma->vm_file->f_op == &acme_file_ops)
		*context = new_claim(vma, address, bytes);
	mmap_read_unlock(current->mm);
	return !!*context;
}

static int pin_range(unsigned long address, size_t bytes, int write, int force,
		     struct sg_table *table, void *context, u64 ticket)
{
	struct acme_claim *claim = context;

	claim->ticket = ticket;
	dma_resv_lock(&claim->buffer->resv, NULL);
	claim->buffer->nr_pins++;
	list_add(&claim->node, &claim->buffer->claims);
	dma_resv_unlock(&claim->buffer->resv);
	return 0;
}

static int map_range(struct sg_table *table, void *context, struct device *nic, int sync,
		     int *nr_mapped)
{
	struct acme_claim *claim = context;
	int ret = sg_alloc_table(table, 1, GFP_KERNEL);

	if (ret)
		return ret;
	ret = acme_bar_map(&claim->mapping, nic, claim->buffer->offset + claim->offset,
			   claim->bytes);
	if (ret) {
		sg_free_table(table);
		return ret;
	}
	sg_dma_address(table->sgl) = claim->mapping.address;
	sg_dma_len(table->sgl) = claim->mapping.bytes;
	*nr_mapped = 1;
	return 0;
}

static int unmap_range(struct sg_table *table, void *context, struct device *nic)
{
	acme_bar_unmap(&((struct acme_claim *)context)->mapping);
	sg_free_table(table);
	return 0;
}

static void unpin_range(struct sg_table *table, void *context)
{
	struct acme_claim *claim = context;

	dma_resv_lock(&claim->buffer->resv, NULL);
	claim->buffer->nr_pins--;
	list_del_init(&claim->node);
	dma_resv_unlock(&claim->buffer->resv);
}

static unsigned long page_bytes(void *context)
{
	return PAGE_SIZE;
}

static void drop_claim(void *context)
{
	struct acme_claim *claim = context;

	acme_buffer_put(claim->buffer);
	kfree(claim);
}

/* The names say nothing of the callbacks' roles, so gdrctl has to find them in this table. */
static const struct peer_memory_client client = {
	.name = "acme",
	.version = "1.0",
	.acquire = claim_range,
	.get_pages = pin_range,
	.dma_map = map_range,
	.dma_unmap = unmap_range,
	.put_pages = unpin_range,
	.get_page_size = page_bytes,
	.release = drop_claim,
};

/* The core calls back into this client, so the lock is dropped for each invalidation. */
void acme_invalidate_claims(struct acme_buffer *buffer)
{
	dma_resv_lock(&buffer->resv, NULL);
	while (!list_empty(&buffer->claims)) {
		struct acme_claim *claim = list_first_entry(&buffer->claims, struct acme_claim,
							    node);
		u64 ticket = claim->ticket;

		list_del_init(&claim->node);
		dma_resv_unlock(&buffer->resv);
		invalidate(client_handle, ticket);
		dma_resv_lock(&buffer->resv, NULL);
	}
	dma_resv_unlock(&buffer->resv);
}

int acme_peer_start(void)
{
	client_handle = ib_register_peer_memory_client(&client, &invalidate);
	return client_handle ? 0 : -EEXIST;
}

void acme_peer_stop(void)
{
	ib_unregister_peer_memory_client(client_handle);
}
