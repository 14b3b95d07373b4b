// SPDX-License-Identifier: GPL-2.0
/* Making, connecting and destroying queue pairs. */
#include "xfer/link.h"

#include <errno.h>
#include <fcntl.h>

#define RETRIES 7
#define RNR_RETRY_FOREVER 7
#define RNR_TIMER_640US 12
#define HOP_LIMIT 255

static int create_queues(struct link *link, struct fault *fault)
{
	const struct verbs_lib *verbs = link->nic->verbs;
	const struct link_spec *spec = &link->spec;
	struct ibv_context *context = link->nic->context;

	if (spec->events) {
		link->channel = verbs->create_comp_channel(context);
		if (!link->channel || fcntl(link->channel->fd, F_SETFL, O_NONBLOCK))
			return fault_set(fault, STEP_CONNECT, errno, "ibv_create_comp_channel");
	}
	link->send_cq = verbs->create_cq(context, spec->nr_qps * spec->send_depth, NULL,
					 link->channel, 0);
	if (link->send_cq)
		link->recv_cq = verbs->create_cq(context, spec->nr_qps * spec->recv_depth, NULL,
						 link->channel, 0);
	return link->recv_cq ? 0 : fault_set(fault, STEP_CONNECT, errno, "ibv_create_cq");
}

/* From here on it takes receives. */
static int move_to_init(struct link *link, struct ibv_qp *qp, struct fault *fault)
{
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = link->nic->port,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
	};
	int err = link->nic->verbs->modify_qp(
		qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);

	return err ? fault_set(fault, STEP_CONNECT, err, "ibv_modify_qp to INIT") : 0;
}

static int create_qp(struct link *link, int index, struct fault *fault)
{
	struct link_spec *spec = &link->spec;
	int ret;

	/* No query tells how much a device takes inline. */
	for (;; spec->inline_bytes /= 2) {
		struct ibv_qp_init_attr attr = {
			.send_cq = link->send_cq,
			.recv_cq = link->recv_cq,
			.cap = { spec->send_depth, spec->recv_depth, 1, 1, spec->inline_bytes },
			.qp_type = IBV_QPT_RC,
		};

		link->qps[index] = link->nic->verbs->create_qp(link->nic->pd, &attr);
		if (link->qps[index])
			return move_to_init(link, link->qps[index], fault);
		if (!spec->inline_bytes || errno != EINVAL)
			break;
	}
	ret = fault_set(fault, STEP_CONNECT, errno, "ibv_create_qp for RC");
	fault->unsupported = fault->err == EOPNOTSUPP;
	return ret;
}

int link_create(struct link *link, struct nic *nic, const struct link_spec *spec,
		struct fault *fault)
{
	int ret;

	*link = (struct link){
		.nic = nic,
		.spec = *spec,
		.qps = pool_alloc(spec->nr_qps * sizeof(void *)),
		.psn = pattern_new_stream() * 4099 & 0xffffff,
	};
	fault->step = STEP_CONNECT;
	ret = create_queues(link, fault);
	for (int i = 0; !ret && i < spec->nr_qps; i++)
		ret = create_qp(link, i, fault);
	return ret;
}

void link_destroy(struct link *link)
{
	const struct verbs_lib *verbs = link->nic ? link->nic->verbs : NULL;

	if (!verbs)
		return;
	for (int i = 0; i < link->spec.nr_qps; i++)
		if (link->qps[i])
			verbs->destroy_qp(link->qps[i]);
	if (link->send_cq)
		verbs->destroy_cq(link->send_cq);
	if (link->recv_cq)
		verbs->destroy_cq(link->recv_cq);
	if (link->channel)
		verbs->destroy_comp_channel(link->channel);
	*link = (struct link){ 0 };
}

struct qp_address link_address(const struct link *link, int qp)
{
	const struct nic *nic = link->nic;

	return (struct qp_address){
		.qpn = link->qps[qp]->qp_num,
		.psn = link->psn,
		.lid = nic->port_attr.lid,
		.reads = MIN(MAX(nic->device_attr.max_qp_rd_atom, 1), UINT8_MAX),
		.gid = nic->gid ? nic->gid->raw : in6addr_any,
	};
}

static struct ibv_ah_attr path_to(const struct link *link, const struct qp_address *remote)
{
	const struct nic *nic = link->nic;
	struct ibv_ah_attr path = { .dlid = remote->lid,
				    .sl = link->spec.sl,
				    .port_num = nic->port };

	if (nic->gid && !IN6_IS_ADDR_UNSPECIFIED(&remote->gid)) {
		path.is_global = 1;
		path.grh.sgid_index = nic->gid->index;
		path.grh.hop_limit = HOP_LIMIT;
		path.grh.traffic_class = link->spec.tclass;
		memcpy(path.grh.dgid.raw, &remote->gid, sizeof(path.grh.dgid.raw));
	}
	return path;
}

int link_connect(struct link *link, int qp, const struct qp_address *remote, struct fault *fault)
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
	const struct nic *nic = link->nic;
	struct ibv_qp_attr attr = {
		.ah_attr = path_to(link, remote),
		.path_mtu = link->spec.mtu,
		.dest_qp_num = remote->qpn,
		.rq_psn = remote->psn,
		.max_dest_rd_atomic = link_address(link, qp).reads,
		.min_rnr_timer = RNR_TIMER_640US,
		.sq_psn = link->psn,
		.timeout = link->spec.ack_timeout,
		.retry_cnt = RETRIES,
		.rnr_retry = RNR_RETRY_FOREVER,
		.max_rd_atomic = MAX(MIN(remote->reads, nic->device_attr.max_qp_init_rd_atom), 1),
	};

	fault->step = STEP_CONNECT;
	for (size_t i = 0; i < ARRAY_SIZE(moves); i++) {
		int err;

		attr.qp_state = moves[i].state;
		err = nic->verbs->modify_qp(link->qps[qp], &attr, IBV_QP_STATE | moves[i].mask);
		if (err)
			return fault_set(fault, STEP_CONNECT, err, "ibv_modify_qp to %s",
					 moves[i].name);
	}
	return 0;
}
