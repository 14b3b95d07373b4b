// SPDX-License-Identifier: GPL-2.0
/*
 * The latency loop. A write or a send is answered in kind and counts half its round trip; a read
 * counts the whole.
 */
#include <errno.h>
#include <math.h>
#include <stdatomic.h>

#include "util/units.h"
#include "xfer/rail.h"

#define PS_PER_NS 1000
/* As in perftest, the worst samples are left out of all figures but the maximum. */
#define OUTLIERS 2

struct volley {
	struct rail *rail;
	struct ibv_send_wr wr;
	struct ibv_sge sge;
	volatile uint8_t *out, *in; /* a write's last byte, which carries its number */
	uint8_t number;
};

static void prepare_volley(struct volley *volley, struct rail *rail)
{
	struct place local = region_local(&rail->own, 0), remote = rail->remote[0].place;
	bool inlined = rail->message_bytes <= (size_t)rail->qp_set.spec.inline_bytes;

	*volley = (struct volley){ .rail = rail,
				   .sge = { local.address, rail->message_bytes, local.key } };
	volley->wr = (struct ibv_send_wr){
		.sg_list = &volley->sge,
		.num_sge = 1,
		.opcode = op_opcode(rail->spec->op),
		.send_flags = IBV_SEND_SIGNALED | (inlined ? IBV_SEND_INLINE : 0),
		.wr.rdma = { remote.address, remote.key },
	};
	if (rail->spec->op == OP_WRITE) {
		volley->out = (uint8_t *)rail->own.buffer.host + rail->message_bytes - 1;
		volley->in = (uint8_t *)rail->exposed.buffer.host + rail->message_bytes - 1;
	}
}

int rail_latency_prepare(struct rail *rail)
{
	if (rail->spec->op != OP_WRITE)
		return rail_settle(rail);
	if (!rail->exposed.buffer.host)
		return fault_set(&rail->fault, STEP_OPEN, 0,
				 "write latency polls on memory, which the CPU cannot do on a GPU; "
				 "use send or read");
	((uint8_t *)rail->exposed.buffer.host)[rail->message_bytes - 1] = 0;
	return 0;
}

static int strike(struct volley *volley)
{
	struct rail *rail = volley->rail;
	struct ibv_send_wr *bad;
	int err;

	if (volley->out)
		*volley->out = volley->number;
	err = ibv_post_send(rail->qp_set.qps[0], &volley->wr, &bad);
	if (err)
		return fault_set(&rail->fault, STEP_COMPLETE, err, "ibv_post_send");
	return qp_set_drain(&rail->qp_set, rail->qp_set.send_cq, 1, &rail->fault);
}

/* 1 when the other end's message has come, 0 when the step was released instead. */
static int await(struct volley *volley)
{
	struct rail *rail = volley->rail;
	struct idle idle = { .patient = rail->server };

	while (!rail->signals->release) {
		int ret = volley->in ? *volley->in == volley->number : rail_receive(rail);

		if (!ret)
			ret = qp_set_idle(&rail->qp_set, &idle, &rail->fault);
		if (ret)
			return ret;
	}
	return 0;
}

static int answer(struct volley *volley)
{
	int ret;

	rail_finish(volley->rail);
	do {
		volley->number++;
		ret = await(volley);
	} while (ret > 0 && !(ret = strike(volley)));
	return ret;
}

static int compare_samples(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static struct latency summarise(int64_t *ps, int64_t count)
{
	int64_t kept = count > OUTLIERS ? count - OUTLIERS : count;
	double mean = 0, squares = 0;

	qsort(ps, count, sizeof(*ps), compare_samples);
	for (int64_t i = 0; i < kept; i++)
		mean += (double)ps[i] / (double)kept;
	for (int64_t i = 0; i < kept; i++)
		squares += ((double)ps[i] - mean) * ((double)ps[i] - mean);
	return (struct latency){
		.min = ps[0],
		.max = ps[count - 1],
		.typical = (ps[(kept - 1) / 2] + ps[kept / 2]) / 2,
		.mean = llround(mean),
		.deviation = llround(sqrt(squares / (double)kept)),
		.p99 = ps[MIN((kept * 99 + 99) / 100, count - 1)],
		.p999 = ps[MIN((kept * 999 + 999) / 1000, count - 1)],
	};
}

/* @ps is NULL in a timed run, which keeps no samples. */
static int serve(struct volley *volley, int64_t *ps)
{
	struct rail *rail = volley->rail;
	const bool round_trip = rail->spec->op != OP_READ;
	int64_t start = clock_ns(), last = start, count = 0;

	do {
		int ret;

		volley->number++;
		ret = strike(volley);
		if (!ret && round_trip)
			ret = await(volley);
		if (ret < 0)
			return ret;
		if (ps) {
			int64_t now = clock_ns();

			ps[count] = (now - last) * PS_PER_NS / (round_trip ? 2 : 1);
			last = now;
		}
		atomic_store_explicit(&rail->completed, ++count, memory_order_relaxed);
	} while (!rail->signals->stop && (!ps || count < rail->spec->iterations));

	rail->tally.messages = rail->tally.all_messages = count;
	rail->tally.elapsed_ns = clock_ns() - start;
	if (ps)
		rail->tally.latency = summarise(ps, count);
	return 0;
}

int rail_latency(struct rail *rail)
{
	int64_t *ps = NULL, received = rail->received;
	struct volley volley;
	int ret;

	prepare_volley(&volley, rail);
	if (rail->server) {
		ret = rail->spec->op == OP_READ ? 0 : answer(&volley);
	} else if (rail->spec->duration_ms || (ps = calloc(rail->spec->iterations, sizeof(*ps)))) {
		ret = serve(&volley, ps);
		free(ps);
	} else {
		return fault_set(&rail->fault, STEP_ALLOCATE, ENOMEM,
				 "a sample for each iteration");
	}
	/* Every send of this step was awaited in it, so none is left for rail_settle(). */
	rail->received = received;
	return ret;
}
