// SPDX-License-Identifier: GPL-2.0
/* The bandwidth loop. Requests are built beforehand; the loop allocates nothing. */
#include <errno.h>
#include <stdatomic.h>

#include "util/units.h"
#include "xfer/rail.h"

#define POLL_BATCH 16
/* With -a one moderation serves all sizes; past this a slow link would seem to have stopped. */
#define COMPLETION_BYTES (8 * MIB)
/* Small messages go round a page, because a NIC's writes to one cache line wait for each other. */
#define CYCLE_BYTES 4096
#define CACHE_LINE 64
#define RING (CYCLE_BYTES / CACHE_LINE)
/* perftest gives no peak for longer runs. */
#define PEAK_ITERATIONS 20000
#define PEAK_MARKS 2048

struct request {
	struct ibv_send_wr wr;
	struct ibv_sge sge;
};

/* A queue pair. A signalled request's id has the lane and the number of messages that it retires.
 */
struct lane {
	struct ibv_qp *qp;
	int64_t unposted, room;
	int64_t batch, batch_left; /* messages up to and with the next signalled one */
	struct request *requests; /* a chain, or RING unsignalled ones and then a signalled one */
};

struct mark {
	int64_t ns, posted, completed;
};

struct pump {
	struct rail *rail;
	struct lane *lanes;
	int64_t nr_lanes, chain, moderation;
	int64_t posted, completed, total;
	struct mark *marks;
	int64_t nr_marks, mark_every, next_mark;
};

static uint64_t request_id(int64_t lane, int64_t retires)
{
	return (uint64_t)retires << 32 | lane;
}

static void build_lane(struct pump *pump, int64_t index, int64_t count)
{
	const struct rail *rail = pump->rail;
	size_t stride = (rail->message_bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
	struct place local = region_local(&rail->own, index * rail->slot_bytes);
	struct place remote = rail->remote[index].place;
	bool inlined = rail->message_bytes <= (size_t)rail->qp_set.spec.inline_bytes;

	for (int64_t i = 0; i < count; i++) {
		struct request *request = &pump->lanes[index].requests[i];
		size_t offset = i % MAX(CYCLE_BYTES / stride, 1) * stride;
		bool signalled = pump->chain > 1 ? (i + 1) % pump->moderation == 0 : i == RING;

		request->sge = (struct ibv_sge){ local.address + offset, rail->message_bytes,
						 local.key };
		request->wr = (struct ibv_send_wr){
			.wr_id = request_id(index, pump->moderation),
			.next = i + 1 < pump->chain ? &request[1].wr : NULL,
			.sg_list = &request->sge,
			.num_sge = 1,
			.opcode = op_opcode(rail->spec->op),
			.send_flags = (signalled ? IBV_SEND_SIGNALED : 0) |
				      (inlined ? IBV_SEND_INLINE : 0),
			.wr.rdma = { remote.address + offset, remote.key },
		};
	}
}

static int post_chains(struct pump *pump, struct lane *lane)
{
	struct ibv_send_wr *bad;
	int err = 0;

	while (!err && MIN(lane->room, lane->unposted) >= pump->chain) {
		err = ibv_post_send(lane->qp, &lane->requests->wr, &bad);
		lane->room -= pump->chain;
		lane->unposted -= pump->chain;
		pump->posted += pump->chain;
	}
	return err;
}

static int post_singly(struct pump *pump, struct lane *lane)
{
	struct request *requests = lane->requests;
	struct ibv_qp *qp = lane->qp;
	struct ibv_send_wr *bad;

	while (lane->room && lane->unposted) {
		int64_t left, count;
		int err;

		if (!lane->batch_left)
			lane->batch_left = lane->batch = MIN(pump->moderation, lane->unposted);
		count = MIN(lane->batch_left, lane->room);
		left = lane->batch_left;
		lane->batch_left -= count;
		lane->room -= count;
		lane->unposted -= count;
		pump->posted += count;
		for (int64_t last = MAX(lane->batch_left, 1); left > last; left--) {
			err = ibv_post_send(qp, &requests[(uint64_t)left % RING].wr, &bad);
			if (err)
				return err;
		}
		if (lane->batch_left)
			break;
		requests[RING].wr.wr_id = request_id(lane - pump->lanes, lane->batch);
		err = ibv_post_send(qp, &requests[RING].wr, &bad);
		if (err)
			return err;
	}
	return 0;
}

/* Unsignalled requests never report, so each lane goes on to its next signalled one. */
static void wind_down(struct pump *pump)
{
	pump->total = pump->posted;
	for (struct lane *lane = pump->lanes; lane < pump->lanes + pump->nr_lanes; lane++) {
		lane->unposted = lane->batch_left;
		pump->total += lane->unposted;
	}
}

static int post(struct pump *pump)
{
	for (struct lane *lane = pump->lanes; lane < pump->lanes + pump->nr_lanes; lane++) {
		int err = pump->chain > 1 ? post_chains(pump, lane) : post_singly(pump, lane);

		if (err)
			return fault_set(&pump->rail->fault, STEP_COMPLETE, err, "ibv_post_send");
	}
	return 0;
}

static void add_mark(struct pump *pump)
{
	pump->marks[pump->nr_marks++] = (struct mark){ clock_ns(), pump->posted, pump->completed };
	pump->next_mark = pump->completed + pump->mark_every;
}

static int reap(struct pump *pump)
{
	struct rail *rail = pump->rail;
	struct ibv_wc wc[POLL_BATCH];
	int n = qp_set_try(&rail->qp_set, rail->qp_set.send_cq, wc, POLL_BATCH, &rail->fault);

	if (n <= 0)
		return n;
	for (int i = 0; i < n; i++) {
		pump->lanes[(uint32_t)wc[i].wr_id].room += (int64_t)(wc[i].wr_id >> 32);
		pump->completed += (int64_t)(wc[i].wr_id >> 32);
	}
	atomic_store_explicit(&rail->completed, pump->completed, memory_order_relaxed);
	if (pump->completed >= pump->next_mark)
		add_mark(pump);
	return n;
}

static int drive(struct pump *pump)
{
	struct rail *rail = pump->rail;
	const bool receiving = rail->spec->op == OP_SEND && rail_responds(rail);
	struct idle idle = { 0 };
	int ret = post(pump);

	while (!ret && pump->completed < pump->total) {
		int received = receiving ? rail_receive(rail) : 0,
		    done = received < 0 ? received : reap(pump);

		if (done < 0)
			return done;
		if (!done && !received) {
			ret = qp_set_idle(&rail->qp_set, &idle, &rail->fault);
			continue;
		}
		idle = (struct idle){ 0 };
		if (atomic_load_explicit(&rail->signals->stop, memory_order_relaxed))
			wind_down(pump);
		ret = post(pump);
	}
	return ret;
}

/* The best rate from the posting of one message to the completion of a later one. */
static int64_t peak_per_s(const struct pump *pump)
{
	double best = 0;

	for (const struct mark *from = pump->marks; from < pump->marks + pump->nr_marks; from++)
		for (const struct mark *to = from + 1; to < pump->marks + pump->nr_marks; to++)
			best = MAX(best, (double)(to->completed - from->posted) /
						 (double)MAX(to->ns - from->ns, 1));
	return (int64_t)(best * NS_PER_S);
}

static int measure(struct pump *pump, struct request *requests, int64_t per_lane)
{
	struct rail *rail = pump->rail;
	const struct run_spec *spec = rail->spec;
	int64_t each = spec->duration_ms ? ITERATIONS_MAX * 1024 : spec->iterations;
	int ret;

	for (int64_t i = 0; i < pump->nr_lanes; i++) {
		pump->lanes[i] = (struct lane){ rail->qp_set.qps[i], each, spec->tx_depth,
						.requests = requests + i * per_lane };
		build_lane(pump, i, per_lane);
	}
	pump->total = each * pump->nr_lanes;
	pump->mark_every = each <= PEAK_ITERATIONS ? pump->total / PEAK_MARKS + 1 : pump->total + 1;

	add_mark(pump);
	ret = drive(pump);
	add_mark(pump);

	rail->tally.messages = rail->tally.all_messages = pump->completed;
	rail->tally.elapsed_ns = pump->marks[pump->nr_marks - 1].ns - pump->marks[0].ns;
	rail->tally.peak_per_s = each <= PEAK_ITERATIONS ? peak_per_s(pump) : 0;
	rail->tally.sends += spec->op == OP_SEND ? pump->completed : 0;
	return ret;
}

static int initiate(struct rail *rail)
{
	const struct run_spec *spec = rail->spec;
	int64_t per_lane = spec->post_list > 1 ? spec->post_list : RING + 1;
	struct request *requests = calloc(spec->nr_qps * per_lane, sizeof(*requests));
	struct pump pump = {
		.rail = rail,
		.lanes = calloc(spec->nr_qps, sizeof(*pump.lanes)),
		.nr_lanes = spec->nr_qps,
		.chain = spec->post_list,
		.moderation = spec->post_list > 1 ?
				      spec->cq_moderation :
				      MIN(spec->cq_moderation,
					  MAX(COMPLETION_BYTES / (int64_t)rail->message_bytes, 1)),
		.marks = calloc(PEAK_MARKS + 3, sizeof(*pump.marks)),
	};
	int ret = requests && pump.lanes && pump.marks ?
			  measure(&pump, requests, per_lane) :
			  fault_set(&rail->fault, STEP_ALLOCATE, ENOMEM, "work requests");

	free(requests);
	free(pump.lanes);
	free(pump.marks);
	return ret;
}

int rail_bandwidth(struct rail *rail)
{
	struct idle idle = { .patient = true };
	int ret = rail_initiates(rail) ? initiate(rail) : 0;

	if (ret || rail->spec->op != OP_SEND || !rail_responds(rail))
		return ret;
	rail_finish(rail);
	while (ret >= 0 && !rail->signals->release) {
		ret = rail_receive(rail);
		if (!ret)
			ret = qp_set_idle(&rail->qp_set, &idle, &rail->fault);
	}
	return MIN(ret, 0);
}
