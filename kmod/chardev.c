// SPDX-License-Identifier: GPL-2.0
/* /dev/gdr: checks a request, runs its query, and copies the answer out. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "gdr.h"
#include "stream.h"

struct gdr_header {
	u32 size;
	u32 flags;
};

static int gdr_query_version(struct gdr_version_args *args)
{
	args->abi = GDR_ABI_VERSION;
	if (IS_ENABLED(CONFIG_PCI_P2PDMA))
		args->features |= GDR_FEATURE_P2PDMA;
	if (__is_defined(GDR_HAVE_DMABUF_MR))
		args->features |= GDR_FEATURE_DMABUF_MR;
	if (__is_defined(GDR_HAVE_OFED))
		args->features |= GDR_FEATURE_OFED;
	strscpy(args->version, GDR_VERSION, sizeof(args->version));
	return 0;
}

struct gdr_request {
	unsigned int cmd;
	u32 min_size;
	u32 size;
	u32 input_size; /* inputs come first; what follows is cleared */
	u32 flags;
};

#define GDR_REQUEST(NAME, name, first_result, valid_flags)                      \
	{                                                                       \
		.cmd = GDR_IOC_##NAME, .min_size = GDR_##NAME##_ARGS_SIZE_V1,   \
		.size = sizeof(struct gdr_##name##_args), .flags = valid_flags, \
		.input_size = offsetof(struct gdr_##name##_args, first_result), \
	}

static const struct gdr_request gdr_requests[] = {
	GDR_REQUEST(VERSION, version, abi, 0),
	GDR_REQUEST(P2P, p2p, verdict, 0),
	GDR_REQUEST(PCI, pci, hop, 0),
	GDR_REQUEST(DEVICE, device, facts, GDR_QUERY_NEXT),
	GDR_REQUEST(PORT, port, state, 0),
	GDR_REQUEST(GID, gid, type, GDR_QUERY_NEXT),
	GDR_REQUEST(PEERMEM, peermem, role, 0),
	GDR_REQUEST(EVENTS, events, record_bytes, 0),
	GDR_REQUEST(TRACE, trace, record_bytes, 0),
	GDR_REQUEST(PROBE, probe, error, 0),
	GDR_REQUEST(CLIENT, client, facts, 0),
	GDR_REQUEST(DMABUF, dmabuf, step,
		    GDR_DMABUF_PROVIDER | GDR_DMABUF_PINNED | GDR_DMABUF_REVOCABLE |
			    GDR_DMABUF_CHECK_UNMAP),
	GDR_REQUEST(REGION, region, address, 0),
	GDR_REQUEST(CALLBACKS, callbacks, name, 0),
	GDR_REQUEST(OWN_MAPPING, own_mapping, nic, GDR_DMABUF_PROVIDER),
};

/* A file's subscription is set once, and stays until the file is released. */
static struct gdr_stream *gdr_file_stream(struct file *file)
{
	/* Pairs with the cmpxchg() in gdr_subscribe(). */
	return smp_load_acquire(&file->private_data);
}

static void gdr_unsubscribe(struct gdr_stream *stream)
{
	if (stream->channel == &gdr_call_channel) {
		gdr_own_mapping_forget(stream);
		gdr_trace_leave();
	}
	gdr_stream_close(stream);
}

static int gdr_subscribe(struct file *file, struct gdr_channel *channel)
{
	struct gdr_stream *stream;
	int ret;

	if (!gdr_file_stream(file)) {
		stream = gdr_stream_open(channel);
		if (!stream)
			return -ENOMEM;
		ret = channel == &gdr_call_channel ? gdr_trace_join(stream) : 0;
		if (ret) {
			gdr_stream_close(stream);
			return ret;
		}
		if (cmpxchg(&file->private_data, NULL, stream))
			gdr_unsubscribe(stream);
	}
	return gdr_file_stream(file)->channel == channel ? 0 : -EBUSY;
}

static int gdr_request_events(struct file *file, struct gdr_events_args *args)
{
	args->record_bytes = gdr_event_channel.record_bytes;
	args->capacity = gdr_event_channel.capacity;
	return gdr_subscribe(file, &gdr_event_channel);
}

static int gdr_request_trace(struct file *file, struct gdr_trace_args *args)
{
	int ret = gdr_trace_permitted();

	if (!ret)
		ret = gdr_subscribe(file, &gdr_call_channel);
	if (!ret)
		gdr_query_trace(gdr_file_stream(file), args);
	return ret;
}

static int gdr_dispatch(struct file *file, unsigned int cmd, void *args)
{
	const struct gdr_stream *stream = gdr_file_stream(file);
	bool traces = stream && stream->channel == &gdr_call_channel;

	switch (cmd) {
	case GDR_IOC_VERSION:
		return gdr_query_version(args);
	case GDR_IOC_P2P:
		return gdr_query_p2p(args);
	case GDR_IOC_PCI:
		return gdr_query_pci(args);
	case GDR_IOC_DEVICE:
		return gdr_query_device(args);
	case GDR_IOC_PORT:
		return gdr_query_port(args);
	case GDR_IOC_GID:
		return gdr_query_gid(args);
	case GDR_IOC_PEERMEM:
		return gdr_query_peermem(args);
	case GDR_IOC_EVENTS:
		return gdr_request_events(file, args);
	case GDR_IOC_TRACE:
		return gdr_request_trace(file, args);
	case GDR_IOC_PROBE:
		return traces ? gdr_request_probe(args) : -EINVAL;
	case GDR_IOC_CLIENT:
		return gdr_query_client(args);
	case GDR_IOC_DMABUF:
		return gdr_request_dmabuf(args);
	case GDR_IOC_REGION:
		return gdr_query_region(args);
	case GDR_IOC_CALLBACKS:
		return gdr_query_callbacks(args);
	case GDR_IOC_OWN_MAPPING:
		return traces ? gdr_request_own_mapping(stream, args) : -EINVAL;
	}
	return -ENOTTY;
}

static int gdr_serve(struct file *file, const struct gdr_request *req, void *args,
		     void __user *user, u32 user_size)
{
	struct gdr_header *header = args;
	int ret;

	if (copy_from_user(args, user, user_size))
		return -EFAULT;
	if (user_size > req->size && memchr_inv(args + req->size, 0, user_size - req->size))
		return -E2BIG;
	if (header->flags & ~req->flags)
		return -EINVAL;
	memset(args + req->input_size, 0, req->size - req->input_size);

	ret = gdr_dispatch(file, req->cmd, args);
	if (ret)
		return ret;
	header->size = min(user_size, req->size);
	return copy_to_user(user, args, header->size) ? -EFAULT : 0;
}

static long gdr_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	const struct gdr_request *req = NULL;
	u32 __user *user = (u32 __user *)arg;
	unsigned int i;
	u32 user_size;
	void *args;
	int ret;

	for (i = 0; i < ARRAY_SIZE(gdr_requests); i++)
		if (gdr_requests[i].cmd == cmd)
			req = &gdr_requests[i];
	if (!req)
		return -ENOTTY;
	if (get_user(user_size, user))
		return -EFAULT;
	if (user_size < req->min_size)
		return -EINVAL;
	if (user_size > GDR_ARGS_SIZE_MAX)
		return -E2BIG;

	args = kzalloc(max(user_size, req->size), GFP_KERNEL);
	if (!args)
		return -ENOMEM;
	ret = gdr_serve(file, req, args, user, user_size);
	kfree(args);
	return ret;
}

static int gdr_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static int gdr_release(struct inode *inode, struct file *file)
{
	if (file->private_data)
		gdr_unsubscribe(file->private_data);
	return 0;
}

static ssize_t gdr_read(struct file *file, char __user *to, size_t bytes, loff_t *position)
{
	struct gdr_stream *stream = gdr_file_stream(file);

	return stream ? gdr_stream_read(stream, to, bytes, !(file->f_flags & O_NONBLOCK)) : -EINVAL;
}

static __poll_t gdr_poll(struct file *file, poll_table *table)
{
	struct gdr_stream *stream = gdr_file_stream(file);

	return stream ? gdr_stream_poll(stream, file, table) : EPOLLERR;
}

static const struct file_operations gdr_fops = {
	.owner = THIS_MODULE,
	.open = gdr_open,
	.release = gdr_release,
	.read = gdr_read,
	.poll = gdr_poll,
	.unlocked_ioctl = gdr_ioctl,
	.compat_ioctl = GDR_COMPAT_IOCTL(gdr_ioctl),
};

static struct miscdevice gdr_misc = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "gdr",
	.fops = &gdr_fops,
	.mode = 0600,
};

int gdr_chardev_init(void)
{
	return misc_register(&gdr_misc);
}

void gdr_chardev_exit(void)
{
	misc_deregister(&gdr_misc);
}
