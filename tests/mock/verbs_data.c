// SPDX-License-Identifier: GPL-2.0
/* The stand-in's data path, and the faults that it can put into it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "verbs.h"

#define FAULTY_MESSAGE 3
#define PAGE ((size_t)4096)
#define FLIPPED_BYTE 1001
#define FLIPPED_BIT 0x20

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static inline void complete(struct ibv_cq *ibv_cq, uint64_t wr_id, enum ibv_wc_status status)
{
	struct mock_cq *cq = (struct mock_cq *)ibv_cq;

	cq->entries[cq->tail % MOCK_QUEUE].wr_id = wr_id;
	cq->entries[cq->tail++ % MOCK_QUEUE].status = status;
}

static struct mock_mr *find_mr(const struct ibv_sge *sge)
{
	struct mock_mr *mr = mock_find(sge->lkey);
	uint64_t offset = mr ? sge->addr - (uintptr_t)mr->mr.addr : 0;

	return mr && offset <= mr->mr.length && sge->length <= mr->mr.length - offset ? mr : NULL;
}

/* A NIC needs no CUDA context in the thread that posts; this stand-in does. */
static int borrow_context(void)
{
	int (*retain)(void **, int) = dlsym(RTLD_DEFAULT, "cuDevicePrimaryCtxRetain");
	int (*set_current)(void *) = dlsym(RTLD_DEFAULT, "cuCtxSetCurrent");
	void *context;

	return retain(&context, 0) || set_current(context);
}

static void copy(bool gpu, const char *cuda_call, uint64_t to, uint64_t from, size_t bytes)
{
	int (*call)(uint64_t, uint64_t, size_t) = dlsym(RTLD_DEFAULT, cuda_call);

	if (!gpu)
		memcpy((void *)(uintptr_t)to, (void *)(uintptr_t)from, bytes);
	else if (call(to, from, bytes) && (borrow_context() || call(to, from, bytes)))
		abort();
}

static enum ibv_wc_status carry(const struct ibv_sge *to, const struct ibv_sge *from, bool faulty)
{
	static char earlier[PAGE];
	struct mock_mr *to_mr = find_mr(to), *from_mr = find_mr(from);
	size_t bytes = from->length;
	char *wire;
	bool gpu;

	if (!to_mr || !from_mr || to->length < bytes)
		return IBV_WC_REM_ACCESS_ERR;
	gpu = to_mr->gpu || from_mr->gpu;
	if (faulty && mock_fault("status", gpu))
		return IBV_WC_LOC_PROT_ERR;
	if (faulty && mock_fault("drop", gpu))
		return IBV_WC_SUCCESS;
	wire = malloc(bytes);
	copy(from_mr->gpu, "cuMemcpyDtoH_v2", (uintptr_t)wire, from->addr, bytes);
	if (faulty && mock_fault("flip", gpu))
		wire[FLIPPED_BYTE % bytes] ^= FLIPPED_BIT;
	if (faulty && bytes >= 3 * PAGE && mock_fault("shift", gpu))
		memcpy(wire + PAGE, wire + 2 * PAGE, PAGE);
	if (faulty && bytes >= PAGE && mock_fault("stale", gpu)) {
		bool first = !earlier[0] && !earlier[1] && !earlier[2] && !earlier[3];

		memcpy(first ? earlier : wire, first ? wire : earlier, PAGE);
	}
	copy(to_mr->gpu, "cuMemcpyHtoD_v2", to->addr, (uintptr_t)wire, bytes);
	free(wire);
	return IBV_WC_SUCCESS;
}

static enum ibv_wc_status deliver(struct mock_qp *qp, const struct ibv_sge *from, bool faulty)
{
	struct mock_qp *peer;
	struct mock_recv *recv;
	enum ibv_wc_status status;

	/* As RNR retries would, wait for the receiver. */
	for (int tries = 0; (peer = mock_find(qp->peer)) && peer->recv_head == peer->recv_tail;
	     tries++) {
		if (tries == 20000)
			return IBV_WC_RNR_RETRY_EXC_ERR;
		pthread_mutex_unlock(&lock);
		usleep(100);
		pthread_mutex_lock(&lock);
	}
	if (!peer)
		return IBV_WC_RETRY_EXC_ERR;
	recv = &peer->recvs[peer->recv_head++ % MOCK_QUEUE];
	status = carry(&recv->sge, from, faulty);
	complete(peer->qp.recv_cq, recv->wr_id, status);
	return status;
}

static void execute(struct mock_qp *qp, const struct ibv_send_wr *wr)
{
	const struct ibv_sge remote = { wr->wr.rdma.remote_addr, wr->sg_list->length,
					wr->wr.rdma.rkey };
	const struct mock_mr *local = find_mr(wr->sg_list);
	bool faulty = ++qp->messages == FAULTY_MESSAGE;
	enum ibv_wc_status status;

	if (faulty && mock_fault("silence", local && local->gpu))
		return;
	if (wr->opcode == IBV_WR_SEND)
		status = deliver(qp, wr->sg_list, faulty);
	else if (wr->opcode == IBV_WR_RDMA_READ)
		status = carry(wr->sg_list, &remote, faulty);
	else
		status = carry(&remote, wr->sg_list, faulty);
	if (status || wr->send_flags & IBV_SEND_SIGNALED)
		complete(qp->qp.send_cq, wr->wr_id, status);
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	if (qp->state != IBV_QPS_RTS)
		return EINVAL;
	pthread_mutex_lock(&lock);
	for (; wr; wr = wr->next)
		execute((struct mock_qp *)qp, wr);
	pthread_mutex_unlock(&lock);
	return 0;
}

static int post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	struct mock_qp *qp = (struct mock_qp *)ibv_qp;

	pthread_mutex_lock(&lock);
	for (; wr; wr = wr->next)
		qp->recvs[qp->recv_tail++ % MOCK_QUEUE] = (struct mock_recv){ wr->wr_id,
									      *wr->sg_list };
	pthread_mutex_unlock(&lock);
	return 0;
}

static int null_poll_cq(struct ibv_cq *ibv_cq, int most, struct ibv_wc *wc)
{
	struct mock_cq *cq = (struct mock_cq *)ibv_cq;
	int n = 0;

	for (; n < most && cq->head != cq->tail; n++, cq->head++) {
		wc[n].wr_id = cq->entries[cq->head % MOCK_QUEUE].wr_id;
		wc[n].status = cq->entries[cq->head % MOCK_QUEUE].status;
		wc[n].vendor_err = 0;
	}
	return n;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *wc)
{
	int n;

	pthread_mutex_lock(&lock);
	n = null_poll_cq(cq, most, wc);
	pthread_mutex_unlock(&lock);
	return n;
}

static int null_post_send(struct ibv_qp *qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	for (; wr; wr = wr->next)
		if (wr->send_flags & IBV_SEND_SIGNALED)
			complete(qp->send_cq, wr->wr_id, IBV_WC_SUCCESS);
	return 0;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only)
{
	return 0;
}

void mock_set_ops(struct ibv_context_ops *ops)
{
	bool null = getenv("MOCK_VERBS_NULL");

	ops->post_send = null ? null_post_send : post_send;
	ops->poll_cq = null ? null_poll_cq : poll_cq;
	ops->post_recv = post_recv;
	ops->req_notify_cq = req_notify_cq;
}
