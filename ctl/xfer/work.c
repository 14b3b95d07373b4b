// SPDX-License-Identifier: GPL-2.0
/* Posting single requests, and waiting for completions. */
#include <errno.h>
#include <poll.h>

#include "util/units.h"
#include "xfer/qp_set.h"

/* Empty polls between two looks at the clock. */
#define SPINS 4096
#define SLEEP_MS 100

struct place region_local(const struct region *region, size_t offset)
{
	return (struct place){ region->buffer.address + offset, region->mr->lkey };
}

struct place region_remote(const struct region *region, size_t offset)
{
	return (struct place){ region->buffer.address + offset, region->mr->rkey };
}

enum ibv_wr_opcode op_opcode(enum op op)
{
	static const enum ibv_wr_opcode opcodes[] = { IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ,
						      IBV_WR_SEND };

	return opcodes[op];
}

int qp_set_post(struct qp_set *qp_set, int qp, enum op op, struct place local, struct place remote,
		size_t bytes, struct fault *fault)
{
	struct ibv_sge sge = { local.address, bytes, local.key };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = op_opcode(op),
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { remote.address, remote.key },
	};
	int err = ibv_post_send(qp_set->qps[qp], &wr, &bad);

	return err ? fault_set(fault, STEP_COMPLETE, err, "ibv_post_send") : 0;
}

int qp_set_post_recv(struct qp_set *qp_set, int qp, struct place local, size_t bytes,
		     struct fault *fault)
{
	struct ibv_sge sge = { local.address, bytes, local.key };
	struct ibv_recv_wr *bad, wr = { .wr_id = qp, .sg_list = &sge, .num_sge = 1 };
	int err = ibv_post_recv(qp_set->qps[qp], &wr, &bad);

	return err ? fault_set(fault, STEP_COMPLETE, err, "ibv_post_recv") : 0;
}

static int completion_fault(const struct qp_set *qp_set, const struct ibv_wc *wc,
			    struct fault *fault)
{
	int ret = fault_set(fault, STEP_COMPLETE, 0, "completion status %d (%s), vendor error %#x",
			    wc->status, qp_set->nic->verbs->wc_status_str(wc->status),
			    wc->vendor_err);

	fault->wc_status = wc->status;
	return ret;
}

int qp_set_try(struct qp_set *qp_set, struct ibv_cq *cq, struct ibv_wc *wc, int most,
	       struct fault *fault)
{
	int n = ibv_poll_cq(cq, most, wc);

	for (int i = 0; i < n; i++)
		if (wc[i].status)
			return completion_fault(qp_set, &wc[i], fault);
	return n < 0 ? fault_set(fault, STEP_COMPLETE, EIO, "ibv_poll_cq") : n;
}

void qp_set_take_event(struct qp_set *qp_set)
{
	struct ibv_cq *cq;
	void *unused;

	if (!qp_set->nic->verbs->get_cq_event(qp_set->channel, &cq, &unused))
		qp_set->nic->verbs->ack_cq_events(cq, 1);
}

/* What completes before the queues are armed raises no event, so the caller polls once between. */
static void arm_or_sleep(struct qp_set *qp_set, struct idle *idle)
{
	struct pollfd wait = { .fd = qp_set->channel->fd, .events = POLLIN };

	idle->armed = !idle->armed;
	if (idle->armed) {
		ibv_req_notify_cq(qp_set->send_cq, 0);
		ibv_req_notify_cq(qp_set->recv_cq, 0);
	} else if (poll(&wait, 1, SLEEP_MS) > 0) {
		qp_set_take_event(qp_set);
	}
}

int qp_set_idle(struct qp_set *qp_set, struct idle *idle, struct fault *fault)
{
	if (qp_set->channel)
		arm_or_sleep(qp_set, idle);
	else if (++idle->spins % SPINS)
		return 0;
	if (qp_set->spec.abort && *qp_set->spec.abort)
		return -ECANCELED;
	if (!idle->deadline)
		idle->deadline = clock_ns() + qp_set->spec.timeout_ns;
	if (idle->patient || clock_ns() < idle->deadline)
		return 0;
	return fault_set(fault, STEP_COMPLETE, ETIMEDOUT, "no completion in %g s",
			 (double)qp_set->spec.timeout_ns / NS_PER_S);
}

int qp_set_drain(struct qp_set *qp_set, struct ibv_cq *cq, size_t count, struct fault *fault)
{
	struct idle idle = { 0 };
	struct ibv_wc wc[16];

	while (count) {
		int n = qp_set_try(qp_set, cq, wc, (int)MIN(count, ARRAY_SIZE(wc)), fault);

		if (!n)
			n = qp_set_idle(qp_set, &idle, fault);
		if (n < 0)
			return n;
		count -= n;
	}
	return 0;
}
