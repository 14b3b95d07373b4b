// SPDX-License-Identifier: GPL-2.0
/* Posting single requests, and waiting for completions. */
#include <errno.h>
#include <poll.h>

#include "util/units.h"
#include "xfer/link.h"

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

int link_post(struct link *link, int qp, enum op op, struct place local, struct place remote,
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
	int err = ibv_post_send(link->qps[qp], &wr, &bad);

	return err ? fault_set(fault, STEP_COMPLETE, err, "ibv_post_send") : 0;
}

int link_post_recv(struct link *link, int qp, struct place local, size_t bytes, struct fault *fault)
{
	struct ibv_sge sge = { local.address, bytes, local.key };
	struct ibv_recv_wr *bad, wr = { .wr_id = qp, .sg_list = &sge, .num_sge = 1 };
	int err = ibv_post_recv(link->qps[qp], &wr, &bad);

	return err ? fault_set(fault, STEP_COMPLETE, err, "ibv_post_recv") : 0;
}

static int completion_fault(const struct link *link, const struct ibv_wc *wc, struct fault *fault)
{
	int ret = fault_set(fault, STEP_COMPLETE, 0, "completion status %d (%s), vendor error %#x",
			    wc->status, link->nic->verbs->wc_status_str(wc->status),
			    wc->vendor_err);

	fault->wc_status = wc->status;
	return ret;
}

int link_try(struct link *link, struct ibv_cq *cq, struct ibv_wc *wc, int most, struct fault *fault)
{
	int n = ibv_poll_cq(cq, most, wc);

	for (int i = 0; i < n; i++)
		if (wc[i].status)
			return completion_fault(link, &wc[i], fault);
	return n < 0 ? fault_set(fault, STEP_COMPLETE, EIO, "ibv_poll_cq") : n;
}

void link_take_event(struct link *link)
{
	struct ibv_cq *cq;
	void *unused;

	if (!link->nic->verbs->get_cq_event(link->channel, &cq, &unused))
		link->nic->verbs->ack_cq_events(cq, 1);
}

/* What completes before the queues are armed raises no event, so the caller polls once between. */
static void arm_or_sleep(struct link *link, struct idle *idle)
{
	struct pollfd wait = { .fd = link->channel->fd, .events = POLLIN };

	idle->armed = !idle->armed;
	if (idle->armed) {
		ibv_req_notify_cq(link->send_cq, 0);
		ibv_req_notify_cq(link->recv_cq, 0);
	} else if (poll(&wait, 1, SLEEP_MS) > 0) {
		link_take_event(link);
	}
}

int link_idle(struct link *link, struct idle *idle, struct fault *fault)
{
	if (link->channel)
		arm_or_sleep(link, idle);
	else if (++idle->spins % SPINS)
		return 0;
	if (link->spec.abort && *link->spec.abort)
		return -ECANCELED;
	if (!idle->deadline)
		idle->deadline = clock_ns() + link->spec.timeout_ns;
	if (idle->patient || clock_ns() < idle->deadline)
		return 0;
	return fault_set(fault, STEP_COMPLETE, ETIMEDOUT, "no completion in %g s",
			 (double)link->spec.timeout_ns / NS_PER_S);
}

int link_drain(struct link *link, struct ibv_cq *cq, size_t count, struct fault *fault)
{
	struct idle idle = { 0 };
	struct ibv_wc wc[16];

	while (count) {
		int n = link_try(link, cq, wc, (int)MIN(count, ARRAY_SIZE(wc)), fault);

		if (!n)
			n = link_idle(link, &idle, fault);
		if (n < 0)
			return n;
		count -= n;
	}
	return 0;
}
