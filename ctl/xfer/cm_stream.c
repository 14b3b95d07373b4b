// SPDX-License-Identifier: GPL-2.0
#include "xfer/cm_stream.h"

#include <errno.h>
#include <poll.h>

/* The region has these receive buffers, and then one to send from. */
#define SLOTS 16

static char *slot_bytes(struct cm_stream *box, size_t slot)
{
	return (char *)box->region.buffer.host + slot * CHANNEL_MESSAGE_BYTES;
}

static int post_slot(struct cm_stream *box, size_t slot, struct fault *fault)
{
	return qp_set_post_recv(&box->qp_set, 0,
				region_local(&box->region, slot * CHANNEL_MESSAGE_BYTES),
				CHANNEL_MESSAGE_BYTES, fault);
}

int cm_stream_open(struct cm_stream *box, bool accept, struct fault *fault)
{
	const struct buffer_spec memory = { .memory = MEMORY_HOST, .local_only = true };
	struct qp_set_spec spec = {
		.nr_qps = 1,
		.send_depth = 2,
		.recv_depth = SLOTS,
		.events = true,
		.timeout_ns = box->cm.timeout_ns,
	};
	int ret = nic_open(&box->nic, cm_device(&box->cm), box->cm.id->port_num, NULL, fault);

	if (!ret)
		ret = region_open(&box->region, &box->nic, &memory,
				  (SLOTS + 1) * CHANNEL_MESSAGE_BYTES, fault);
	spec.ack_timeout = nic_ack_timeout(&box->nic);
	if (!ret)
		ret = qp_set_create(&box->qp_set, &box->nic, &spec, fault);
	for (size_t slot = 0; !ret && slot < SLOTS; slot++)
		ret = post_slot(box, slot, fault);
	if (ret)
		return ret;
	return accept ? cm_accept(&box->cm, &box->qp_set, 0, fault) :
			cm_connect(&box->cm, &box->qp_set, 0, fault);
}

void cm_stream_close(struct cm_stream *box)
{
	cm_close(&box->cm);
	qp_set_destroy(&box->qp_set);
	region_close(&box->region, &box->nic);
	nic_close(&box->nic);
}

int cm_stream_write(struct cm_stream *box, const void *data, size_t bytes, struct fault *fault)
{
	const struct place place = region_local(&box->region, SLOTS * CHANNEL_MESSAGE_BYTES);
	int ret = 0;

	for (size_t at = 0; !ret && at < bytes; at += CHANNEL_MESSAGE_BYTES) {
		size_t len = MIN(bytes - at, CHANNEL_MESSAGE_BYTES);

		memcpy(slot_bytes(box, SLOTS), (const char *)data + at, len);
		ret = qp_set_post(&box->qp_set, 0, OP_SEND, place, place, len, fault);
		if (!ret)
			ret = qp_set_drain(&box->qp_set, box->qp_set.send_cq, 1, fault);
	}
	return ret;
}

/* Whether there is something to read. A failed receive ends the connection. */
static bool fetch(struct cm_stream *box)
{
	struct fault ignored;
	struct ibv_wc wc;

	while (!box->held && !box->broken) {
		int n = qp_set_try(&box->qp_set, box->qp_set.recv_cq, &wc, 1, &ignored);

		if (!n)
			break;
		box->broken = n < 0 || !wc.byte_len;
		box->held = box->broken ? 0 : MIN(wc.byte_len, CHANNEL_MESSAGE_BYTES);
	}
	return box->held;
}

int cm_stream_take(struct cm_stream *box, void *data, size_t bytes, struct fault *fault)
{
	int ret = 0;

	if (!fetch(box))
		return 0;
	bytes = MIN(bytes, box->held - box->read);
	memcpy(data, slot_bytes(box, box->slot) + box->read, bytes);
	box->read += bytes;
	if (box->read == box->held) {
		ret = post_slot(box, box->slot, fault);
		box->slot = (box->slot + 1) % SLOTS;
		box->read = box->held = 0;
	}
	return ret ? ret : (int)bytes;
}

static int state(struct cm_stream *box, int wanted)
{
	bool gone = cm_hung_up(&box->cm), data = fetch(box);

	return wanted & ((data ? CHANNEL_DATA : 0) | (gone || box->broken ? CHANNEL_HUNG_UP : 0));
}

int cm_stream_wait(struct cm_stream *box, int wanted, int wake_fd, int timeout_ms)
{
	struct pollfd fds[] = {
		{ box->qp_set.channel->fd, POLLIN },
		{ box->cm.events->fd, POLLIN },
		{ wake_fd, POLLIN },
	};

	ibv_req_notify_cq(box->qp_set.recv_cq, 0);
	if (!state(box, wanted) && poll(fds, ARRAY_SIZE(fds), timeout_ms) > 0 && fds[0].revents)
		qp_set_take_event(&box->qp_set);
	return state(box, wanted);
}
