// SPDX-License-Identifier: GPL-2.0
/* The cases that measure: how long a registration takes, and how large one can be. */
#include <errno.h>

#include "xfer/suite/steps.h"

#define LATENCY_RUNS 5

static int compare_times(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t median(int64_t times[LATENCY_RUNS])
{
	qsort(times, LATENCY_RUNS, sizeof(*times), compare_times);
	return times[LATENCY_RUNS / 2];
}

static int measure(struct case_context *ctx, const struct buffer *buffer, int64_t bytes,
		   struct registration_latency *latency)
{
	int64_t register_ns[LATENCY_RUNS], deregister_ns[LATENCY_RUNS];
	struct region region;

	for (int i = 0; i < LATENCY_RUNS; i++) {
		int64_t start = clock_ns();
		int ret = case_register(ctx, &region, buffer, 0, bytes);

		if (ret)
			return ret;
		register_ns[i] = clock_ns() - start;
		region_deregister(&region, &ctx->nic);
		deregister_ns[i] = clock_ns() - start - register_ns[i];
	}
	*latency = (struct registration_latency){ bytes, median(register_ns),
						  median(deregister_ns) };
	return 0;
}

/* A quarter of the BAR at most, since other processes need it too. */
static int64_t most_bytes(const struct case_spec *spec)
{
	int64_t most = known(spec->bar_bytes) ? spec->bar_bytes.num / 4 : CASE_BUFFER_BYTES;

	return spec->memory.source && spec->memory.source->bytes ?
		       MIN(most, spec->memory.source->bytes) :
		       most;
}

int run_latency(struct case_context *ctx)
{
	static const int64_t sizes[LATENCY_SIZES] = { GPU_PAGE, MIB, 4 * MIB, 64 * MIB };
	int ret;

	buffer_free(&ctx->memory);
	ret = case_allocate(ctx, &ctx->memory,
			    MIN(sizes[LATENCY_SIZES - 1], most_bytes(ctx->spec)));
	for (int i = 0; !ret && i < LATENCY_SIZES && sizes[i] <= (int64_t)ctx->memory.bytes; i++)
		ret = measure(ctx, &ctx->memory, sizes[i], &ctx->state->latency[i]);
	return ret;
}

static bool can_register(struct case_context *ctx, int64_t bytes)
{
	struct region region = { 0 };
	struct buffer buffer;
	bool done = !case_allocate(ctx, &buffer, bytes) &&
		    !case_register(ctx, &region, &buffer, 0, bytes);

	region_deregister(&region, &ctx->nic);
	buffer_free(&buffer);
	return done;
}

/* Doubles the size until GPU memory or BAR1 runs out, then bisects to about 1%. */
int run_largest(struct case_context *ctx)
{
	int64_t good = 0, bad = MIB;

	for (; bad < 4096 * GIB && can_register(ctx, bad); bad *= 2)
		good = bad;
	while (good && bad - good > MAX(good / 128, MIB)) {
		int64_t middle = (good + bad) / 2;

		*(can_register(ctx, middle) ? &good : &bad) = middle;
	}
	ctx->state->largest_bytes = good;
	return good ? 0 : -EIO;
}
