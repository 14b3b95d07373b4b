// SPDX-License-Identifier: GPL-2.0
#include "xfer/suite/steps.h"

#include "xfer/transfer.h"

int case_broke(struct case_state *state, enum driver_rule rule, const char *format, ...)
{
	va_list args;
	int ret;

	va_start(args, format);
	ret = fault_set(&state->fault, STEP_RELEASE, 0, "%s", vfmt(format, args));
	va_end(args);
	state->broken = rule;
	return ret;
}

int case_blame(struct case_context *ctx, int ret, enum driver_rule rule, const char *when)
{
	if (!ret || ctx->state->broken || !fault_in_transfer(ctx->fault))
		return ret;
	return case_broke(ctx->state, rule, "%s: %s", when, fault_detail(ctx->fault));
}

int case_allocate(struct case_context *ctx, struct buffer *buffer, int64_t bytes)
{
	struct buffer_spec spec = ctx->spec->memory;

	spec.vmm = ctx->which->vmm;
	return buffer_alloc(buffer, &spec, bytes, ctx->fault);
}

/* An importer's case needs only the NIC's PCI function. */
int case_open(struct case_context *ctx)
{
	int ret = ctx->which->importer ? 0 : nic_open(&ctx->nic, &ctx->spec->nic, ctx->fault);

	return ret ? ret : case_allocate(ctx, &ctx->memory, CASE_BUFFER_BYTES);
}

int case_register(struct case_context *ctx, struct region *region, const struct buffer *buffer,
		  int64_t offset, int64_t bytes)
{
	int ret;

	*region = (struct region){ buffer_part(buffer, offset, bytes) };
	ret = region_register(region, &ctx->nic, ctx->fault);
	ctx->state->registrations += !ret;
	return ret;
}

/* The NIC's driver may refuse a bad mapping, so it is checked after a failure too. */
int case_register_checked(struct case_context *ctx, struct region *region, int64_t offset,
			  int64_t bytes)
{
	const struct case_checks *checks = &ctx->spec->checks;
	int ret = case_register(ctx, region, &ctx->memory, offset, bytes);
	int checked = checks->mapping ? checks->mapping(checks->data, &region->buffer, ctx->state) :
					0;

	return checked ? checked : ret;
}

/* The read comes first, so that nothing is written through a mapping that leads elsewhere. */
int case_verify(struct case_context *ctx, struct region *region)
{
	const struct buffer_spec host_spec = { MEMORY_HOST };
	struct transfer transfer = { &ctx->nic, .bytes = region->buffer.bytes,
				     .timeout_ns = ctx->spec->timeout_ns };
	struct region host = { 0 };
	int ret = region_open(&host, &ctx->nic, &host_spec, transfer.bytes, ctx->fault);

	for (int inward = 0; !ret && inward < 2; inward++) {
		transfer.from = inward ? &host : region;
		transfer.to = inward ? region : &host;
		ret = transfer_run(&transfer, OP_WRITE, ctx->fault);
		ctx->state->verified_bytes += ret ? 0 : (int64_t)transfer.bytes;
	}
	region_close(&host, &ctx->nic);
	return ret;
}

int case_try_range(struct case_context *ctx, int64_t offset, int64_t bytes)
{
	struct region region;
	int ret = case_register_checked(ctx, &region, offset, bytes);

	if (!ret)
		ret = case_verify(ctx, &region);
	region_deregister(&region, &ctx->nic);
	return ret;
}
