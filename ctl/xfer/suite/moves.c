// SPDX-License-Identifier: GPL-2.0
/* The cases in which the exporter moves or revokes a dma-buf while the NIC is using it. */
#include <errno.h>

#include "xfer/suite/traffic.h"

/* Does @act under traffic. If it is refused for a pin, @refused is set, and nothing has changed. */
static int act_under_traffic(struct traffic *traffic,
			     int (*act)(struct buffer *buffer, struct fault *fault),
			     enum driver_rule rule, bool *refused)
{
	struct case_context *ctx = traffic->ctx;
	int ret = traffic_register(traffic);

	if (!ret)
		ret = traffic_start(traffic);
	if (!ret) {
		ret = act(&ctx->memory, ctx->fault);
		*refused = ret == -EBUSY;
		if (ret && !*refused && !ctx->fault->unsupported)
			case_broke(ctx->state, rule, "%s", fault_detail(ctx->fault));
	}
	traffic_finish(traffic);
	return *refused ? 0 : ret;
}

/* Checks that the region works as before. */
static int check_undisturbed(struct traffic *traffic, enum driver_rule rule, const char *when)
{
	struct case_context *ctx = traffic->ctx;

	if (traffic->ret)
		*ctx->fault = traffic->fault;
	return case_blame(ctx, traffic->ret ? traffic->ret : case_verify(ctx, traffic->region),
			  rule, when);
}

static int skip_unavailable(struct case_context *ctx, const char *operation)
{
	return fault_unsupported(ctx->fault, STEP_ALLOCATE,
				 fmt("this needs a --memory-plugin that has %s()", operation));
}

static int skip_pinned(struct case_context *ctx, const char *operation)
{
	return fault_unsupported(ctx->fault, STEP_ALLOCATE,
				 fmt("%s() was refused with EBUSY, as it must be if the NIC's "
				     "driver pins the buffer",
				     operation));
}

/* The NIC overwrites the start of the buffer, so the rest shows whether the data was moved too. */
int run_moved(struct case_context *ctx)
{
	const struct pattern rest = { pattern_new_stream() };
	struct region region = { 0 };
	struct traffic traffic = { ctx, &region, .writes = true };
	bool refused = false;
	int ret;

	if (!ctx->memory.ops->move)
		return skip_unavailable(ctx, "move");
	ret = buffer_fill(&ctx->memory, TRAFFIC_BYTES, TRAFFIC_BYTES, rest, ctx->fault);
	if (!ret)
		ret = act_under_traffic(&traffic, ctx->memory.ops->move, RULE_MOVE, &refused);
	if (!ret)
		ret = case_blame(ctx,
				 buffer_check(&ctx->memory, TRAFFIC_BYTES, TRAFFIC_BYTES,
					      rest.stream, ctx->fault),
				 RULE_MOVE, "after move(), the buffer had lost its data");
	if (!ret)
		ret = check_undisturbed(&traffic, RULE_MOVE,
					"after move(), the NIC and the device saw different "
					"memory");
	region_deregister(&region, &ctx->nic);
	return ret || !refused ? ret : skip_pinned(ctx, "move");
}

static int judge_revoked(const struct traffic *traffic)
{
	struct case_state *state = traffic->ctx->state;

	if (!traffic->ret)
		return case_broke(state, RULE_REVOKE,
				  "after revoke() returned, the NIC could still write and read the "
				  "buffer");
	if (traffic->fault.step == STEP_COMPARE)
		return case_broke(state, RULE_REVOKE,
				  "after revoke(), the NIC got wrong data instead of an error: %s",
				  fault_detail(&traffic->fault));
	return 0;
}

int run_revoked(struct case_context *ctx)
{
	struct region region = { 0 };
	struct traffic traffic = { ctx, &region, .writes = true };
	bool refused = false;
	int ret;

	if (!ctx->memory.ops->revoke)
		return skip_unavailable(ctx, "revoke");
	ret = act_under_traffic(&traffic, ctx->memory.ops->revoke, RULE_REVOKE, &refused);
	if (!ret)
		ret = refused ? check_undisturbed(&traffic, RULE_REVOKE,
						  "after revoke() was refused, the region no "
						  "longer worked") :
				judge_revoked(&traffic);
	region_deregister(&region, &ctx->nic);
	return ret || !refused ? ret : skip_pinned(ctx, "revoke");
}
