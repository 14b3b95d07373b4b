// SPDX-License-Identifier: GPL-2.0
/* The device file. acme_ioctl.h describes it. */
#include <acme_ioctl.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "acme.h"

static void give_memory_away(struct acme_buffer *buffer)
{
	if (buffer->owns_memory)
		acme_bar_free(buffer->offset, buffer->bytes);
	buffer->owns_memory = false;
}

static void buffer_release(struct kref *users)
{
	struct acme_buffer *buffer = container_of(users, struct acme_buffer, users);

	give_memory_away(buffer);
	dma_resv_fini(&buffer->resv);
	kfree(buffer);
}

void acme_buffer_put(struct acme_buffer *buffer)
{
	kref_put(&buffer->users, buffer_release);
}

static int acme_open(struct inode *inode, struct file *file)
{
	struct acme_buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);

	if (!buffer)
		return -ENOMEM;
	kref_init(&buffer->users);
	dma_resv_init(&buffer->resv);
	INIT_LIST_HEAD(&buffer->exports);
	INIT_LIST_HEAD(&buffer->claims);
	file->private_data = buffer;
	return 0;
}

/* Peers' regions are invalidated. A dma-buf keeps the memory. */
static int acme_close(struct inode *inode, struct file *file)
{
	struct acme_buffer *buffer = file->private_data;

	if (acme_bug == BUG_USE_AFTER_FREE ||
	    (acme_bug == BUG_FREE_AT_EXIT && current->flags & PF_SIGNALED))
		give_memory_away(buffer);
	else if (acme_bug != BUG_NO_REVOCATION)
		acme_invalidate_claims(buffer);
	acme_buffer_put(buffer);
	return 0;
}

static int mmap_locked(struct acme_buffer *buffer, struct vm_area_struct *vma)
{
	u64 first = (u64)vma->vm_pgoff << PAGE_SHIFT, end = first + vma->vm_end - vma->vm_start;

	if (!buffer->bytes) {
		long offset = acme_bar_allocate(end);

		if (offset < 0)
			return offset;
		buffer->offset = offset;
		buffer->bytes = end;
		buffer->owns_memory = true;
	}
	if (end > buffer->bytes)
		return -EINVAL;
	if (!(vma->vm_flags & VM_READ))
		return 0;
	buffer->cpu_mapped = true;
	return acme_bar_mmap(vma, buffer->offset + first);
}

int acme_buffer_mmap(struct acme_buffer *buffer, struct vm_area_struct *vma)
{
	int ret;

	dma_resv_lock(&buffer->resv, NULL);
	ret = mmap_locked(buffer, vma);
	dma_resv_unlock(&buffer->resv);
	return ret;
}

static int acme_mmap(struct file *file, struct vm_area_struct *vma)
{
	return acme_buffer_mmap(file->private_data, vma);
}

/* User memory cannot be touched under a reservation lock, so the data goes through @staging. */
static int copy_bar(struct acme_buffer *buffer, void *staging, size_t bytes, u64 at, bool to_bar)
{
	int ret = 0;

	dma_resv_lock(&buffer->resv, NULL);
	if (at > buffer->bytes || bytes > buffer->bytes - at)
		ret = -EINVAL;
	else if (to_bar)
		memcpy(acme_bar_pointer(buffer->offset + at), staging, bytes);
	else
		memcpy(staging, acme_bar_pointer(buffer->offset + at), bytes);
	dma_resv_unlock(&buffer->resv);
	return ret;
}

static ssize_t acme_read(struct file *file, char __user *to, size_t bytes, loff_t *at)
{
	void *staging = kvmalloc(bytes, GFP_KERNEL | __GFP_NOWARN);
	int ret = staging ? copy_bar(file->private_data, staging, bytes, *at, false) : -ENOMEM;

	if (!ret && copy_to_user(to, staging, bytes))
		ret = -EFAULT;
	kvfree(staging);
	return ret ? ret : (ssize_t)bytes;
}

static ssize_t acme_write(struct file *file, const char __user *from, size_t bytes, loff_t *at)
{
	void *staging = vmemdup_user(from, bytes);
	int ret;

	if (IS_ERR(staging))
		return PTR_ERR(staging);
	ret = copy_bar(file->private_data, staging, bytes, *at, true);
	kvfree(staging);
	return ret ? ret : (ssize_t)bytes;
}

/* Any pin keeps a buffer from moving, but one kind lets it be revoked. */
static int revoke_locked(struct acme_buffer *buffer)
{
	if (buffer->nr_pins > buffer->nr_revocable_pins)
		return -EBUSY;
	buffer->revoked = true;
	if (acme_bug != BUG_NO_REVOCATION)
		acme_invalidate_exports(buffer);
	return 0;
}

static int move_locked(struct acme_buffer *buffer)
{
	long offset;

	if (buffer->cpu_mapped || (buffer->nr_pins && acme_bug != BUG_MOVES_PINNED))
		return -EBUSY;
	offset = acme_bar_allocate(buffer->bytes);
	if (offset < 0)
		return offset;
	if (acme_bug != BUG_SILENT_MOVE && !buffer->nr_pins)
		acme_invalidate_exports(buffer);
	if (acme_bug != BUG_MOVE_LOSES_DATA)
		memcpy(acme_bar_pointer(offset), acme_bar_pointer(buffer->offset), buffer->bytes);
	acme_bar_free(buffer->offset, buffer->bytes);
	buffer->offset = offset;
	return 0;
}

static long acme_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct acme_buffer *buffer = file->private_data;
	int ret;

	if (cmd != ACME_EXPORT && cmd != ACME_REVOKE && cmd != ACME_MOVE)
		return -ENOTTY;
	if (!READ_ONCE(buffer->bytes))
		return -EINVAL;
	if (cmd == ACME_EXPORT)
		return acme_export(buffer);
	dma_resv_lock(&buffer->resv, NULL);
	ret = cmd == ACME_REVOKE ? revoke_locked(buffer) : move_locked(buffer);
	dma_resv_unlock(&buffer->resv);
	return ret;
}

const struct file_operations acme_file_ops = {
	.owner = THIS_MODULE,
	.open = acme_open,
	.release = acme_close,
	.mmap = acme_mmap,
	.read = acme_read,
	.write = acme_write,
	.unlocked_ioctl = acme_ioctl,
};
