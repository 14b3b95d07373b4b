// SPDX-License-Identifier: GPL-2.0
/* Making, connecting and destroying queue pairs. */
#include "xfer/qp_set.h"

#include <errno.h>
#include <fcntl.h>

#define RETRIES 7
#define RNR_RETRY_FOREVER 7
#define RNR_TIMER_640US 12
#define HOP_LIMIT 255

static int create_queues(struct qp_set *qp_set, struct fault *fault)
{
	const struct verbs_lib *verbs = qp_set->nic->verbs;
	const struct qp_set_spec *spec = &qp_set->spec;
	struct ibv_context *context = qp_set->nic->context;

	if (spec->events) {
		qp_set->channel = verbs->create_comp_channel(context);
		if (!qp_set->channel || fcntl(qp_set->channel->fd, F_SETFL, O_NONBLOCK))
			return fault_set(fault, STEP_CONNECT, errno, "ibv_create_comp_channel");
	}
	qp_set->send_cq = verbs->create_cq(context, spec->nr_qps * spec->send_depth, NULL,
					   qp_set->channel, 0);
	if (qp_set->send_cq)
		qp_set->recv_cq = verbs->create_cq(context, spec->nr_qps * spec->recv_depth, NULL,
						   qp_set->channel, 0);
	return qp_set->recv_cq ? 0 : fault_set(fault, STEP_CONNECT, errno, "ibv_create_cq");
}

/* From here on it takes receives. */
static int move_to_init(struct qp_set *qp_set, struct ibv_qp *qp, struct fault *fault)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = qp_set->nic->port,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
	};
	int err = qp_set->nic->verbs->modify_qp(
		qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

	return err ? fault_set(fault, STEP_CONNECT, err, "ibv_modify_qp to INIT") : 0;
}

static int create_qp(struct qp_set *qp_set, int index, struct fault *fault)
{
	struct qp_set_spec *spec = &qp_set->spec;
	int ret;

	/* No query tells how much a device takes inline. */
	for (;; spec->inline_bytes /= 2) {
		struct ibv_qp_init_attr attr = {
			.send_cq = qp_set->send_cq,
			.recv_cq = qp_set->recv_cq,
			.cap = { spec->send_depth, spec->recv_depth, 1, 1, spec->inline_bytes },
			.qp_type = IBV_QPT_RC,
		};

		qp_set->qps[index] = qp_set->nic->verbs->create_qp(qp_set->nic->pd, &attr);
		if (qp_set->qps[index])
			return move_to_init(qp_set, qp_set->qps[index], fault);
		if (!spec->inline_bytes || errno != EINVAL)
			break;
	}
	ret = fault_set(fault, STEP_CONNECT, errno, "ibv_create_qp for RC");
	fault->unsupported = fault->err == EOPNOTSUPP;
	return ret;
}

int qp_set_create(struct qp_set *qp_set, struct nic *nic, const struct qp_set_spec *spec,
		  struct fault *fault)
{
	int ret;

	*qp_set = (struct qp_set){
		.nic = nic,
		.spec = *spec,
		.qps = pool_alloc(spec->nr_qps * sizeof(void *)),
		.psn = pattern_new_stream() * 4099 & 0xffffff,
	};
	fault->step = STEP_CONNECT;
	ret = create_queues(qp_set, fault);
	for (int i = 0; !ret && i < spec->nr_qps; i++)
		ret = create_qp(qp_set, i, fault);
	return ret;
}

void qp_set_destroy(struct qp_set *qp_set)
{
	const struct verbs_lib *verbs = qp_set->nic ? qp_set->nic->verbs : NULL;

	if (!verbs)
		return;
	for (int i = 0; i < qp_set->spec.nr_qps; i++)
		if (qp_set->qps[i])
			verbs->destroy_qp(qp_set->qps[i]);
	if (qp_set->send_cq)
		verbs->destroy_cq(qp_set->send_cq);
	if (qp_set->recv_cq)
		verbs->destroy_cq(qp_set->recv_cq);
	if (qp_set->channel)
		verbs->destroy_comp_channel(qp_set->channel);
	*qp_set = (struct qp_set){ 0 };
}

struct qp_address qp_set_address(const struct qp_set *qp_set, int qp)
{
	const struct nic *nic = qp_set->nic;

	return (struct qp_address){
		.qpn = qp_set->qps[qp]->qp_num,
		.psn = qp_set->psn,
		.lid = nic->port_attr.lid,
		.reads = MIN(MAX(nic->device_attr.max_qp_rd_atom, 1), UINT8_MAX),
		.gid = nic->gid ? nic->gid->raw : in6addr_any,
	};
}

static struct ibv_ah_attr path_to(const struct qp_set *qp_set, const struct qp_address *remote)
{
	const struct nic *nic = qp_set->nic;
	struct ibv_ah_attr path = { .dlid = remote->lid,
				    .sl = qp_set->spec.sl,
				    .port_num = nic->port };

	if (nic->gid && !IN6_IS_ADDR_UNSPECIFIED(&remote->gid)) {
		path.is_global = 1;
		path.grh.sgid_index = nic->gid->index;
		path.grh.hop_limit = HOP_LIMIT;
		path.grh.traffic_class = qp_set->spec.tclass;
		memcpy(path.grh.dgid.raw, &remote->gid, sizeof(path.grh.dgid.raw));
	}
	return path;
}

int qp_set_connect(struct qp_set *qp_set, int qp, const struct qp_address *remote,
		   struct fault *fault)
{
	static const struct {
		enum ibv_qp_state state;
		const char *name;
		int mask;
	} moves[] = {
		{ IBV_QPS_RTR, "RTR",
		  IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			  IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS, "RTS",
		  IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			  IBV_QP_MAX_QP_RD_ATOMIC },
	};
	const struct nic *nic = qp_set->nic;
	struct ibv_qp_attr attr = {
		.ah_attr = path_to(qp_set, remote),
		.path_mtu = qp_set->spec.mtu,
		.dest_qp_num = remote->qpn,
		.rq_psn = remote->psn,
		.max_dest_rd_atomic = qp_set_address(qp_set, qp).reads,
		.min_rnr_timer = RNR_TIMER_640US,
		.sq_psn = qp_set->psn,
		.timeout = qp_set->spec.ack_timeout,
		.retry_cnt = RETRIES,
		.rnr_retry = RNR_RETRY_FOREVER,
		.max_rd_atomic = MAX(MIN(remote->reads, nic->device_attr.max_qp_init_rd_atom), 1),
	};

	fault->step = STEP_CONNECT;
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		int err;

		attr.qp_state = moves[i].state;
		err = nic->verbs->modify_qp(qp_set->qps[qp], &attr, IBV_QP_STATE | moves[i].mask);
		if (err)
			return fault_set(fault, STEP_CONNECT, err, "ibv_modify_qp to %s",
					 moves[i].name);
	}
	return 0;
}
