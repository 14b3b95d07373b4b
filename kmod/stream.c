// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/nsproxy.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <net/net_namespace.h>

#include "stream.h"

static struct gdr_record *gdr_stream_slot(struct gdr_stream *stream, u32 position)
{
	const struct gdr_channel *channel = stream->channel;

	return stream->ring + (size_t)(position & (channel->capacity - 1)) * channel->record_bytes;
}

/* A probed function may hold a lock that waking a task needs, so that is left to an irq_work. */
static void gdr_stream_wake(struct irq_work *work)
{
	wake_up_interruptible(&container_of(work, struct gdr_stream, wake)->readers);
}

void gdr_publish(struct gdr_channel *channel, struct gdr_record *record, gdr_adapt_t adapt,
		 void *data)
{
	struct gdr_stream *stream;
	unsigned long flags;

	record->size = channel->record_bytes;
	raw_spin_lock_irqsave(&channel->lock, flags);
	list_for_each_entry(stream, &channel->streams, node) {
		if (adapt && !adapt(stream, record, data))
			continue;
		if (stream->head - stream->tail == channel->capacity) {
			stream->lost++;
			continue;
		}
		memcpy(gdr_stream_slot(stream, stream->head++), record, channel->record_bytes);
		if (wq_has_sleeper(&stream->readers))
			irq_work_queue(&stream->wake);
	}
	raw_spin_unlock_irqrestore(&channel->lock, flags);
}

static bool gdr_stream_ready(struct gdr_stream *stream)
{
	bool ready;

	raw_spin_lock_irq(&stream->channel->lock);
	ready = stream->head != stream->tail;
	raw_spin_unlock_irq(&stream->channel->lock);
	return ready;
}

/*
 * Records are dropped only while the ring is full, so the record that counts them belongs in the
 * first free slot.
 */
static void gdr_stream_advance(struct gdr_stream *stream)
{
	struct gdr_channel *channel = stream->channel;

	raw_spin_lock_irq(&channel->lock);
	stream->tail++;
	if (stream->lost) {
		struct gdr_record *gap = gdr_stream_slot(stream, stream->head++);

		memset(gap, 0, channel->record_bytes);
		gap->size = channel->record_bytes;
		gap->time_ns = ktime_get_ns();
		gap->lost = stream->lost;
		stream->lost = 0;
	}
	raw_spin_unlock_irq(&channel->lock);
}

static ssize_t gdr_stream_take(struct gdr_stream *stream, char __user *to, size_t bytes)
{
	size_t step = stream->channel->record_bytes;
	ssize_t done = 0, ret = -EAGAIN;

	if (mutex_lock_interruptible(&stream->reading))
		return -ERESTARTSYS;
	for (; bytes - done >= step && gdr_stream_ready(stream); done += step) {
		if (copy_to_user(to + done, gdr_stream_slot(stream, stream->tail), step)) {
			ret = -EFAULT;
			break;
		}
		gdr_stream_advance(stream);
	}
	mutex_unlock(&stream->reading);
	return done ? done : ret;
}

ssize_t gdr_stream_read(struct gdr_stream *stream, char __user *to, size_t bytes, bool wait)
{
	ssize_t ret;

	if (bytes < stream->channel->record_bytes)
		return -EINVAL;
	while ((ret = gdr_stream_take(stream, to, bytes)) == -EAGAIN && wait)
		if (wait_event_interruptible(stream->readers, gdr_stream_ready(stream)))
			return -ERESTARTSYS;
	return ret;
}

__poll_t gdr_stream_poll(struct gdr_stream *stream, struct file *file, poll_table *table)
{
	poll_wait(file, &stream->readers, table);
	return gdr_stream_ready(stream) ? EPOLLIN | EPOLLRDNORM : 0;
}

struct gdr_stream *gdr_stream_open(struct gdr_channel *channel)
{
	struct gdr_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);

	if (!stream)
		return NULL;
	stream->ring = kvcalloc(channel->capacity, channel->record_bytes,
				GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!stream->ring) {
		kfree(stream);
		return NULL;
	}
	stream->channel = channel;
	mutex_init(&stream->reading);
	init_waitqueue_head(&stream->readers);
	init_irq_work(&stream->wake, gdr_stream_wake);
	stream->net = get_net(current->nsproxy->net_ns);
	stream->pid = get_task_pid(current, PIDTYPE_PID);

	raw_spin_lock_irq(&channel->lock);
	list_add_tail(&stream->node, &channel->streams);
	raw_spin_unlock_irq(&channel->lock);
	return stream;
}

void gdr_stream_close(struct gdr_stream *stream)
{
	raw_spin_lock_irq(&stream->channel->lock);
	list_del(&stream->node);
	raw_spin_unlock_irq(&stream->channel->lock);

	irq_work_sync(&stream->wake);
	put_pid(stream->pid);
	put_net(stream->net);
	kvfree(stream->ring);
	kfree(stream);
}
