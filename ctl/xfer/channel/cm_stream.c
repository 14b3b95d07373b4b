// SPDX-License-Identifier: GPL-2.0
#include "xfer/channel/cm_stream.h"

#include <errno.h>
#include <poll.h>

/* The region holds this many receive buffers, followed by one send buffer. */
#define SLOTS 16

static char *slot_bytes(struct cm_stream *stream, size_t slot)
{
	return (char *)stream->region.buffer.host + slot * CHANNEL_MESSAGE_BYTES;
}

static int post_slot(struct cm_stream *stream, size_t slot, struct fault *fault)
{
	return qp_set_post_recv(&stream->qp_set, 0,
				region_local(&stream->region, slot * CHANNEL_MESSAGE_BYTES),
				CHANNEL_MESSAGE_BYTES, fault);
}

int cm_stream_open(struct cm_stream *stream, bool accept, struct fault *fault)
{
	const struct buffer_spec memory = { .memory = MEMORY_HOST, .local_only = true };
	struct qp_set_spec spec = {
		.nr_qps = 1,
		.send_depth = 2,
		.recv_depth = SLOTS,
		.events = true,
		.timeout_ns = stream->cm.timeout_ns,
	};
	int ret = nic_open_verbs(&stream->nic, cm_device(&stream->cm), stream->cm.id->port_num,
				 fault);

	if (!ret)
		ret = region_open(&stream->region, &stream->nic, &memory,
				  (SLOTS + 1) * CHANNEL_MESSAGE_BYTES, fault);
	spec.ack_timeout = stream->nic.ack_timeout;
	if (!ret)
		ret = qp_set_create(&stream->qp_set, &stream->nic, &spec, fault);
	for (size_t slot = 0; !ret && slot < SLOTS; slot++)
		ret = post_slot(stream, slot, fault);
	if (ret)
		return ret;
	return accept ? cm_accept(&stream->cm, &stream->qp_set, 0, fault) :
			cm_connect(&stream->cm, &stream->qp_set, 0, fault);
}

void cm_stream_close(struct cm_stream *stream)
{
	cm_close(&stream->cm);
	qp_set_destroy(&stream->qp_set);
	region_close(&stream->region, &stream->nic);
	nic_close(&stream->nic);
}

int cm_stream_write(struct cm_stream *stream, const void *data, size_t bytes, struct fault *fault)
{
	const struct memory_ref place = region_local(&stream->region,
						     SLOTS * CHANNEL_MESSAGE_BYTES);
	int ret = 0;

	for (size_t at = 0; !ret && at < bytes; at += CHANNEL_MESSAGE_BYTES) {
		size_t len = MIN(bytes - at, CHANNEL_MESSAGE_BYTES);

		memcpy(slot_bytes(stream, SLOTS), (const char *)data + at, len);
		ret = qp_set_execute(&stream->qp_set, 0,
				     (struct request){ OP_SEND, place, .bytes = len }, fault);
	}
	return ret;
}

/* Whether there is something to read. A failed receive ends the connection. */
static bool poll_receive(struct cm_stream *stream)
{
	struct fault ignored;
	struct completion done;

	while (!stream->held && !stream->broken) {
		int n = qp_set_poll(&stream->qp_set, RECV_QUEUE, &done, 1, &ignored);

		if (!n)
			break;
		stream->broken = n < 0 || !done.bytes;
		stream->held = stream->broken ? 0 : MIN(done.bytes, CHANNEL_MESSAGE_BYTES);
	}
	return stream->held;
}

int cm_stream_take(struct cm_stream *stream, void *data, size_t bytes, struct fault *fault)
{
	int ret = 0;

	if (!poll_receive(stream))
		return 0;
	bytes = MIN(bytes, stream->held - stream->read);
	memcpy(data, slot_bytes(stream, stream->slot) + stream->read, bytes);
	stream->read += bytes;
	if (stream->read == stream->held) {
		ret = post_slot(stream, stream->slot, fault);
		stream->slot = (stream->slot + 1) % SLOTS;
		stream->read = stream->held = 0;
	}
	return ret ? ret : (int)bytes;
}

static int ready_flags(struct cm_stream *stream, int wanted)
{
	bool gone = cm_hung_up(&stream->cm), data = poll_receive(stream);

	return wanted &
	       ((data ? CHANNEL_DATA : 0) | (gone || stream->broken ? CHANNEL_HUNG_UP : 0));
}

int cm_stream_wait(struct cm_stream *stream, int wanted, int wake_fd, int timeout_ms)
{
	struct pollfd fds[] = {
		{ stream->qp_set.event_fd, POLLIN },
		{ stream->cm.events->fd, POLLIN },
		{ wake_fd, POLLIN },
	};

	stream->nic.transport->arm(&stream->qp_set, RECV_QUEUE);
	if (!ready_flags(stream, wanted) && poll(fds, ARRAY_SIZE(fds), timeout_ms) > 0 &&
	    fds[0].revents)
		stream->nic.transport->take_event(&stream->qp_set);
	return ready_flags(stream, wanted);
}
