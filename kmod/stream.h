/* SPDX-License-Identifier: GPL-2.0 */
/* Queues of records for the readers of /dev/gdr. */
#ifndef KMOD_STREAM_H
#define KMOD_STREAM_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <uapi/gdr.h>

struct gdr_channel {
	/* Guards @streams and their positions. Raw, since probes publish; innermost. */
	raw_spinlock_t lock;
	struct list_head streams;
	u32 record_bytes;
	u32 capacity; /* a power of two */
};

#define GDR_DEFINE_CHANNEL(name, type, records)              \
	struct gdr_channel name = {                          \
		.lock = __RAW_SPIN_LOCK_UNLOCKED(name.lock), \
		.streams = LIST_HEAD_INIT(name.streams),     \
		.record_bytes = sizeof(type),                \
		.capacity = records,                         \
	}

/* One open file's unread records. */
struct gdr_stream {
	struct gdr_channel *channel;
	struct list_head node;
	void *ring;
	u32 head, tail;
	u64 lost;
	struct mutex reading; /* lets one reader at a time advance @tail */
	wait_queue_head_t readers;
	struct irq_work wake;
	/* The subscriber's view of devices and processes. */
	struct net *net;
	struct pid *pid;
	u64 missed_before; /* calls that the probes had already missed when it subscribed */
};

/*
 * Adapts @record to one reader, or returns false to skip that reader. Runs under the channel's
 * lock.
 */
typedef bool (*gdr_adapt_t)(const struct gdr_stream *stream, struct gdr_record *record, void *data);

struct gdr_stream *gdr_stream_open(struct gdr_channel *channel);
void gdr_stream_close(struct gdr_stream *stream);
ssize_t gdr_stream_read(struct gdr_stream *stream, char __user *to, size_t bytes, bool wait);
__poll_t gdr_stream_poll(struct gdr_stream *stream, struct file *file, poll_table *table);
/* From any context but an NMI. @adapt may be NULL. */
void gdr_publish(struct gdr_channel *channel, struct gdr_record *record, gdr_adapt_t adapt,
		 void *data);

#endif
