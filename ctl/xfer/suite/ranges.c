// SPDX-License-Identifier: GPL-2.0
/* The cases that register ranges of one buffer: odd ones, many, and from several threads. */
#include <pthread.h>

#include "xfer/suite/steps.h"

#define REPEATS 64
#define THREADS 4

int run_aligned(struct case_context *ctx)
{
	return case_try_range(ctx, 0, MIB);
}

int run_unaligned(struct case_context *ctx)
{
	int ret = case_try_range(ctx, 4097, 3 * GPU_PAGE + 13);

	return ret ? ret : case_try_range(ctx, GPU_PAGE, GPU_PAGE + 1);
}

/* The second range straddles two GPU pages. */
int run_tiny(struct case_context *ctx)
{
	int ret = case_try_range(ctx, 77, 1);

	return ret ? ret : case_try_range(ctx, GPU_PAGE - 1, 2);
}

int run_end(struct case_context *ctx)
{
	return case_try_range(ctx, CASE_BUFFER_BYTES - GPU_PAGE - 3, GPU_PAGE + 3);
}

/* The second region must still work after the first has unpinned the pages that they share. */
int run_overlapping(struct case_context *ctx)
{
	struct region first, second = { 0 };
	int ret = case_register_checked(ctx, &first, 0, 4 * GPU_PAGE);

	if (!ret)
		ret = case_register_checked(ctx, &second, 2 * GPU_PAGE, 4 * GPU_PAGE);
	if (!ret)
		ret = case_verify(ctx, &first);
	region_deregister(&first, &ctx->nic);
	if (!ret)
		ret = case_verify(ctx, &second);
	region_deregister(&second, &ctx->nic);
	return ret;
}

static int repeat(struct case_context *ctx, int times)
{
	struct region region;
	int ret = 0;

	for (int i = 0; !ret && i < times; i++) {
		ret = case_register(ctx, &region, &ctx->memory, i % 4 * GPU_PAGE, 2 * GPU_PAGE);
		region_deregister(&region, &ctx->nic);
	}
	return ret;
}

int run_repeated(struct case_context *ctx)
{
	int ret = repeat(ctx, REPEATS);

	return ret ? ret : case_try_range(ctx, 0, 2 * GPU_PAGE);
}

struct case_thread {
	pthread_t thread;
	struct case_context ctx;
	struct fault fault;
	int ret;
};

static void *run_thread(void *data)
{
	struct case_thread *worker = data;

	worker->ret = repeat(&worker->ctx, REPEATS / THREADS);
	return NULL;
}

int run_threaded(struct case_context *ctx)
{
	struct case_thread workers[THREADS];
	int started = 0, err = 0, ret = 0;

	for (; !err && started < THREADS; started += !err) {
		workers[started] = (struct case_thread){ .ctx = *ctx };
		workers[started].ctx.fault = &workers[started].fault;
		err = pthread_create(&workers[started].thread, NULL, run_thread, &workers[started]);
	}
	while (started--) {
		pthread_join(workers[started].thread, NULL);
		if (workers[started].ret) {
			ret = workers[started].ret;
			*ctx->fault = workers[started].fault;
		}
	}
	if (err)
		return fault_set(ctx->fault, STEP_OPEN, err, "starting a thread");
	return ret ? ret : case_try_range(ctx, 0, 2 * GPU_PAGE);
}
