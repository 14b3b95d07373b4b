// SPDX-License-Identifier: GPL-2.0
#include "xfer/transfer.h"

#include "util/units.h"
#include "xfer/qp_set.h"

#define MESSAGE_BYTES ((size_t)(256 * KIB))
#define WINDOW 8

struct loopback {
	struct transfer *spec;
	struct qp_set near, far;
};

static int connect_pair(struct loopback *loopback, struct fault *fault)
{
	const struct qp_set_spec spec = {
		.nr_qps = 1,
		.send_depth = WINDOW,
		.recv_depth = WINDOW,
		.mtu = loopback->spec->nic->port_attr.active_mtu,
		.ack_timeout = nic_ack_timeout(loopback->spec->nic),
		.events = true,
		.timeout_ns = loopback->spec->timeout_ns,
	};
	struct qp_address near, far;
	int ret = qp_set_create(&loopback->near, loopback->spec->nic, &spec, fault);

	if (!ret)
		ret = qp_set_create(&loopback->far, loopback->spec->nic, &spec, fault);
	if (ret)
		return ret;
	near = qp_set_address(&loopback->near, 0);
	far = qp_set_address(&loopback->far, 0);
	ret = qp_set_connect(&loopback->near, 0, &far, fault);
	return ret ? ret : qp_set_connect(&loopback->far, 0, &near, fault);
}

static int post_message(struct loopback *loopback, enum op op, size_t at, struct fault *fault)
{
	size_t bytes = MIN(loopback->spec->bytes - at, MESSAGE_BYTES);
	const struct region *local = op == OP_READ ? loopback->spec->to : loopback->spec->from;
	const struct region *remote = op == OP_READ ? loopback->spec->from : loopback->spec->to;
	int ret = 0;

	if (op == OP_SEND)
		ret = qp_set_post_recv(&loopback->far, 0, region_local(loopback->spec->to, at),
				       bytes, fault);
	return ret ? ret :
		     qp_set_post(&loopback->near, 0, op, region_local(local, at),
				 region_remote(remote, at), bytes, fault);
}

static int move(struct loopback *loopback, enum op op, struct fault *fault)
{
	int ret = 0;

	fault->step = STEP_COMPLETE;
	for (size_t at = 0; !ret && at < loopback->spec->bytes;) {
		size_t posted = 0;

		for (; !ret && posted < WINDOW && at < loopback->spec->bytes;
		     at += MESSAGE_BYTES, posted++)
			ret = post_message(loopback, op, at, fault);
		if (!ret)
			ret = qp_set_drain(&loopback->near, loopback->near.send_cq, posted, fault);
		if (!ret && op == OP_SEND)
			ret = qp_set_drain(&loopback->far, loopback->far.recv_cq, posted, fault);
	}
	if (ret || op != OP_WRITE)
		return ret;
	/* A write is acknowledged before it need have reached memory; a read behind it is not. */
	ret = qp_set_post(&loopback->near, 0, OP_READ, region_local(loopback->spec->from, 0),
			  region_remote(loopback->spec->to, 0), 1, fault);
	return ret ? ret : qp_set_drain(&loopback->near, loopback->near.send_cq, 1, fault);
}

static int prove(struct loopback *loopback, enum op op, struct fault *fault)
{
	struct pattern data = { .stream = pattern_new_stream() }, poison = { data.stream, true };
	size_t bytes = loopback->spec->bytes;
	int64_t start;
	int ret = buffer_fill(&loopback->spec->from->buffer, 0, bytes, data, fault);

	loopback->spec->stream = data.stream;
	if (!ret)
		ret = buffer_fill(&loopback->spec->to->buffer, 0, bytes, poison, fault);
	if (!ret)
		ret = connect_pair(loopback, fault);
	if (ret)
		return ret;
	start = clock_ns();
	ret = move(loopback, op, fault);
	loopback->spec->gbps = 8.0 * (double)bytes / (double)MAX(clock_ns() - start, 1);
	return ret ? ret : buffer_check(&loopback->spec->to->buffer, 0, bytes, data.stream, fault);
}

int transfer_run(struct transfer *transfer, enum op op, struct fault *fault)
{
	struct loopback loopback = { .spec = transfer };
	int ret = prove(&loopback, op, fault);

	qp_set_destroy(&loopback.near);
	qp_set_destroy(&loopback.far);
	return ret;
}
