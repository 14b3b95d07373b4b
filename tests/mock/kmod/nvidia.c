// SPDX-License-Identifier: GPL-2.0
/* Stands in for the GPU driver: it keeps books of buffers and pins, and has no memory. */
#include <linux/delay.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "gpu_api.h"
#include "requests.h"

static ulong bar1_bytes = 256 << 20, pinned_bytes;
module_param(bar1_bytes, ulong, 0644);
module_param(pinned_bytes, ulong, 0444);
/* Positive errnos. */
static ushort pin_error, map_error;
module_param(pin_error, ushort, 0644);
module_param(map_error, ushort, 0644);
/* Pinning waits for as long as "stall" is set; "stalled" counts those that wait. */
static bool stall;
static uint stalled;
module_param(stall, bool, 0644);
module_param(stalled, uint, 0444);

struct buffer {
	struct list_head node;
	struct mock_range range;
	struct file *file;
	pid_t pid;
};

struct pin {
	struct gpu_pages pages;
	struct list_head node;
	struct buffer *buffer; /* NULL once it is freed */
	void (*revoke)(void *data);
	void *data;
};

static DEFINE_MUTEX(lock);
static LIST_HEAD(buffers);
static LIST_HEAD(pins);

/* CUDA's stand-in packs buffers more tightly than the pages that a client rounds to. */
static struct buffer *find_buffer(u64 address, u64 bytes)
{
	struct buffer *buffer;

	list_for_each_entry(buffer, &buffers, node)
		if (buffer->pid == current->tgid &&
		    address >= round_down(buffer->range.address, GPU_PAGE_BYTES) &&
		    address + bytes <=
			    round_up(buffer->range.address + buffer->range.bytes, GPU_PAGE_BYTES))
			return buffer;
	return NULL;
}

static noinline int add_pin(u64 address, u64 bytes, struct gpu_pages **pages,
			    void (*revoke)(void *), void *data)
{
	struct pin *pin = kzalloc(sizeof(*pin), GFP_KERNEL);
	int ret = 0;

	if (!pin)
		return -ENOMEM;
	mutex_lock(&lock);
	stalled++;
	mutex_unlock(&lock);
	while (READ_ONCE(stall))
		msleep(200);
	mutex_lock(&lock);
	stalled--;
	*pin = (struct pin){ { 0x10002, 1, NULL, bytes / GPU_PAGE_BYTES },
			     .buffer = find_buffer(address, bytes),
			     .revoke = revoke,
			     .data = data };
	if (pin_error)
		ret = -pin_error;
	else if (!pin->buffer || (address | bytes) % GPU_PAGE_BYTES)
		ret = -EINVAL;
	else if (pinned_bytes + bytes > bar1_bytes)
		ret = -ENOMEM;
	if (ret) {
		kfree(pin);
	} else {
		pinned_bytes += bytes;
		list_add(&pin->node, &pins);
		*pages = &pin->pages;
	}
	mutex_unlock(&lock);
	return ret;
}

static noinline int drop_pin(struct gpu_pages *pages)
{
	struct pin *pin = container_of(pages, struct pin, pages);

	mutex_lock(&lock);
	pinned_bytes -= (ulong)pages->entries * GPU_PAGE_BYTES;
	list_del(&pin->node);
	mutex_unlock(&lock);
	kfree(pin);
	return 0;
}

int nvidia_p2p_get_pages(u64 token, u32 space, u64 address, u64 bytes, struct gpu_pages **pages,
			 void (*revoke)(void *data), void *data)
{
	return revoke ? add_pin(address, bytes, pages, revoke, data) : -EINVAL;
}
EXPORT_SYMBOL(nvidia_p2p_get_pages);

int nvidia_p2p_get_pages_persistent(u64 address, u64 bytes, struct gpu_pages **pages, u32 flags)
{
	return add_pin(address, bytes, pages, NULL, NULL);
}
EXPORT_SYMBOL(nvidia_p2p_get_pages_persistent);

int nvidia_p2p_put_pages(u64 token, u32 space, u64 address, struct gpu_pages *pages)
{
	return drop_pin(pages);
}
EXPORT_SYMBOL(nvidia_p2p_put_pages);

int nvidia_p2p_put_pages_persistent(u64 address, struct gpu_pages *pages, u32 flags)
{
	return drop_pin(pages);
}
EXPORT_SYMBOL(nvidia_p2p_put_pages_persistent);

int nvidia_p2p_free_page_table(struct gpu_pages *pages)
{
	return drop_pin(pages);
}
EXPORT_SYMBOL(nvidia_p2p_free_page_table);

int nvidia_p2p_dma_map_pages(struct pci_dev *peer, struct gpu_pages *pages,
			     struct gpu_mapping **mapping)
{
	if (map_error)
		return -map_error;
	*mapping = kvzalloc(sizeof(**mapping) + pages->entries * sizeof(u64), GFP_KERNEL);
	if (!*mapping)
		return -ENOMEM;
	**mapping = (struct gpu_mapping){ 0x20003, 1, pages->entries, (u64 *)(*mapping + 1) };
	return 0;
}
EXPORT_SYMBOL(nvidia_p2p_dma_map_pages);

int nvidia_p2p_dma_unmap_pages(struct pci_dev *peer, struct gpu_pages *pages,
			       struct gpu_mapping *mapping)
{
	kvfree(mapping);
	return 0;
}
EXPORT_SYMBOL(nvidia_p2p_dma_unmap_pages);

int nvidia_p2p_free_dma_mapping(struct gpu_mapping *mapping)
{
	kvfree(mapping);
	return 0;
}
EXPORT_SYMBOL(nvidia_p2p_free_dma_mapping);

/* Each revocable pin's owner is called, outside the lock, and frees the pin. */
static void free_buffer(struct buffer *buffer)
{
	struct pin *pin;

again:
	list_for_each_entry(pin, &pins, node) {
		if (pin->buffer != buffer)
			continue;
		pin->buffer = NULL;
		if (!pin->revoke)
			continue;
		mutex_unlock(&lock);
		pin->revoke(pin->data);
		mutex_lock(&lock);
		goto again;
	}
	kfree(buffer);
}

/* All of the file's buffers, if @address is 0. */
static void free_buffers(struct file *file, u64 address)
{
	struct buffer *buffer;

	mutex_lock(&lock);
again:
	list_for_each_entry(buffer, &buffers, node) {
		if (buffer->file == file && (!address || buffer->range.address == address)) {
			list_del(&buffer->node);
			free_buffer(buffer);
			goto again;
		}
	}
	mutex_unlock(&lock);
}

static long gpu_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct mock_range range;
	struct buffer *buffer;

	if (copy_from_user(&range, (void __user *)arg, sizeof(range)))
		return -EFAULT;
	if (cmd == MOCK_GPU_FREE) {
		free_buffers(file, range.address);
		return 0;
	}
	buffer = kmalloc(sizeof(*buffer), GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	*buffer = (struct buffer){ .range = range, .file = file, .pid = current->tgid };
	mutex_lock(&lock);
	list_add(&buffer->node, &buffers);
	mutex_unlock(&lock);
	return 0;
}

static int gpu_release(struct inode *inode, struct file *file)
{
	free_buffers(file, 0);
	return 0;
}

static const struct file_operations fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = gpu_ioctl,
	.release = gpu_release,
};

static struct miscdevice misc = { .minor = MISC_DYNAMIC_MINOR, .name = "mock_gpu", .fops = &fops };

static void gpu_stop(struct miscdevice *device)
{
	misc_deregister(device);
	while (!list_empty(&pins))
		drop_pin(&list_first_entry(&pins, struct pin, node)->pages);
}

module_driver(misc, misc_register, gpu_stop);
MODULE_DESCRIPTION("gdr test: GPU driver");
MODULE_LICENSE("GPL");
MODULE_VERSION(NV_VERSION_STRING);
