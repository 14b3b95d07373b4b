// SPDX-License-Identifier: GPL-2.0
#include "xfer/suite/traffic.h"

#include <poll.h>

#include "xfer/transfer.h"

static int move_data(struct traffic *traffic, enum op op)
{
	const struct transfer_side side = {
		&traffic->sets[0], 0, &traffic->host, 0, TRAFFIC_BYTES, op, true, traffic->stream
	};
	int ret = transfer_prepare(&side, &traffic->fault);

	if (!ret)
		ret = transfer_move(&side, region_remote(traffic->region, 0), NULL,
				    &traffic->fault);
	return ret || op == OP_WRITE ? ret : transfer_check(&side, &traffic->fault);
}

/* The first round only reads, so that nothing is written through a mapping that leads elsewhere. */
static void *run_rounds(void *data)
{
	struct traffic *traffic = data;

	do {
		if (traffic->writes && traffic->rounds) {
			traffic->stream = pattern_new_stream();
			traffic->ret = move_data(traffic, OP_WRITE);
		}
		if (!traffic->ret)
			traffic->ret = move_data(traffic, OP_READ);
		traffic->rounds += !traffic->ret;
	} while (!traffic->ret && !traffic->stop);
	traffic->ended = true;
	return NULL;
}

static int set_up(struct traffic *traffic, struct fault *fault)
{
	struct case_context *ctx = traffic->ctx;
	const struct transfer transfer = { &ctx->nic, .timeout_ns = ctx->spec->timeout_ns };
	int ret = region_open(&traffic->host, &ctx->nic, &(struct buffer_spec){ MEMORY_HOST },
			      TRAFFIC_BYTES, fault);

	return ret ? ret : transfer_connect(&transfer, traffic->sets, fault);
}

/* The count is added only now: a rising one would tell the watchdog that a hung driver is alive. */
static int tear_down(struct traffic *traffic)
{
	traffic->ctx->state->verified_bytes += traffic->rounds * (int64_t)TRAFFIC_BYTES;
	qp_set_destroy(&traffic->sets[0]);
	qp_set_destroy(&traffic->sets[1]);
	region_close(&traffic->host, &traffic->ctx->nic);
	return traffic->ret;
}

int traffic_register(struct traffic *traffic)
{
	struct case_context *ctx = traffic->ctx;
	int ret = case_register_checked(ctx, traffic->region, 0, TRAFFIC_BYTES);

	traffic->stream = pattern_new_stream();
	if (!ret)
		ret = case_verify(ctx, traffic->region);
	return ret ? ret :
		     buffer_fill(&ctx->memory, 0, TRAFFIC_BYTES,
				 (struct pattern){ traffic->stream }, ctx->fault);
}

static void await_round(const struct traffic *traffic, int64_t round)
{
	while (traffic->rounds < round && !traffic->ended)
		poll(NULL, 0, 1);
}

int traffic_start(struct traffic *traffic)
{
	struct fault *fault = traffic->ctx->fault;
	int err, ret = set_up(traffic, fault);

	if (ret)
		return ret;
	err = pthread_create(&traffic->thread, NULL, run_rounds, traffic);
	if (err)
		return fault_set(fault, STEP_OPEN, err, "starting a thread");
	traffic->started = true;
	await_round(traffic, 1 + traffic->writes);
	if (!traffic->ended)
		return 0;
	*fault = traffic->fault;
	return traffic->ret;
}

int traffic_finish(struct traffic *traffic)
{
	if (traffic->started) {
		await_round(traffic, traffic->rounds + 2);
		traffic->stop = true;
		pthread_join(traffic->thread, NULL);
	}
	return tear_down(traffic);
}

int traffic_read_once(struct traffic *traffic)
{
	traffic->stop = true;
	traffic->ret = set_up(traffic, &traffic->fault);
	if (!traffic->ret)
		run_rounds(traffic);
	return tear_down(traffic);
}
