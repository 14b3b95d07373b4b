// SPDX-License-Identifier: GPL-2.0
#include "xfer/conformance.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/units.h"
#include "xfer/transfer.h"

/* CUDA gives smaller buffers a part of a larger one, and freeing those tells the kernel nothing. */
#define BUFFER_BYTES (4 * MIB)
#define GPU_PAGE (64 * KIB)
#define REPEATS 64
#define THREADS 4
#define LATENCY_RUNS 5

struct case_bench {
	const struct case_spec *spec;
	struct case_state *state;
	struct nic nic;
	struct buffer memory;
	struct fault *fault;
};

static int allocate(struct case_bench *bench, struct buffer *buffer, int64_t bytes, bool vmm)
{
	const struct buffer_spec spec = { MEMORY_PEERMEM, bench->spec->gpu->pci->bdf, .vmm = vmm };

	return buffer_alloc(buffer, &spec, bytes, bench->fault);
}

/* Registers a part of @buffer. Undo that with region_deregister(). */
static int register_part(struct case_bench *bench, struct region *region,
			 const struct buffer *buffer, int64_t offset, int64_t bytes)
{
	int ret;

	*region = (struct region){ *buffer };
	region->buffer.address += offset;
	region->buffer.bytes = bytes;
	ret = region_register(region, &bench->nic, bench->fault);
	bench->state->registrations += !ret;
	return ret;
}

/* Into the region and out of it, which shows that its DMA addresses are the right ones. */
static int verify(struct case_bench *bench, struct region *region)
{
	const struct buffer_spec host_spec = { MEMORY_HOST };
	struct transfer transfer = { &bench->nic, .bytes = region->buffer.bytes,
				     .timeout_ns = bench->spec->timeout_ns };
	struct region host = { 0 };
	int ret = region_open(&host, &bench->nic, &host_spec, transfer.bytes, bench->fault);

	for (int outward = 0; !ret && outward < 2; outward++) {
		transfer.from = outward ? region : &host;
		transfer.to = outward ? &host : region;
		ret = transfer_run(&transfer, OP_WRITE, bench->fault);
		bench->state->verified_bytes += ret ? 0 : (int64_t)transfer.bytes;
	}
	region_close(&host, &bench->nic);
	return ret;
}

static int try_range(struct case_bench *bench, int64_t offset, int64_t bytes)
{
	struct region region;
	int ret = register_part(bench, &region, &bench->memory, offset, bytes);

	if (!ret)
		ret = verify(bench, &region);
	region_deregister(&region, &bench->nic);
	return ret;
}

static int run_aligned(struct case_bench *bench)
{
	return try_range(bench, 0, MIB);
}

static int run_unaligned(struct case_bench *bench)
{
	int ret = try_range(bench, 4097, 3 * GPU_PAGE + 13);

	return ret ? ret : try_range(bench, GPU_PAGE, GPU_PAGE + 1);
}

/* The second straddles two of the GPU's pages. */
static int run_tiny(struct case_bench *bench)
{
	int ret = try_range(bench, 77, 1);

	return ret ? ret : try_range(bench, GPU_PAGE - 1, 2);
}

/* The one that stays must still work when the pages that they share are unpinned once. */
static int run_overlapping(struct case_bench *bench)
{
	struct region first, second = { 0 };
	int ret = register_part(bench, &first, &bench->memory, 0, 4 * GPU_PAGE);

	if (!ret)
		ret = register_part(bench, &second, &bench->memory, 2 * GPU_PAGE, 4 * GPU_PAGE);
	if (!ret)
		ret = verify(bench, &first);
	region_deregister(&first, &bench->nic);
	if (!ret)
		ret = verify(bench, &second);
	region_deregister(&second, &bench->nic);
	return ret;
}

static int repeat(struct case_bench *bench, int times)
{
	struct region region;
	int ret = 0;

	for (int i = 0; !ret && i < times; i++) {
		ret = register_part(bench, &region, &bench->memory, i % 4 * GPU_PAGE, 2 * GPU_PAGE);
		region_deregister(&region, &bench->nic);
	}
	return ret;
}

static int run_repeated(struct case_bench *bench)
{
	int ret = repeat(bench, REPEATS);

	return ret ? ret : try_range(bench, 0, 2 * GPU_PAGE);
}

struct case_thread {
	pthread_t thread;
	struct case_bench bench;
	struct fault fault;
	int ret;
};

static void *work(void *data)
{
	struct case_thread *worker = data;

	worker->ret = repeat(&worker->bench, REPEATS / THREADS);
	return NULL;
}

static int run_threaded(struct case_bench *bench)
{
	struct case_thread workers[THREADS];
	int started = 0, err = 0, ret = 0;

	for (; !err && started < THREADS; started += !err) {
		workers[started] = (struct case_thread){ .bench = *bench };
		workers[started].bench.fault = &workers[started].fault;
		err = pthread_create(&workers[started].thread, NULL, work, &workers[started]);
	}
	while (started--) {
		pthread_join(workers[started].thread, NULL);
		if (workers[started].ret) {
			ret = workers[started].ret;
			*bench->fault = workers[started].fault;
		}
	}
	if (err)
		return fault_set(bench->fault, STEP_OPEN, err, "starting a thread");
	return ret ? ret : try_range(bench, 0, 2 * GPU_PAGE);
}

/* Nothing is sent through the region once its memory has gone. */
static int run_freed(struct case_bench *bench)
{
	struct region region;
	int ret = register_part(bench, &region, &bench->memory, 0, MIB);

	if (!ret)
		ret = verify(bench, &region);
	if (!ret)
		buffer_free(&bench->memory);
	region_deregister(&region, &bench->nic);
	return ret;
}

static int run_fork(struct case_bench *bench)
{
	struct region region;
	int ret = register_part(bench, &region, &bench->memory, 0, MIB);
	pid_t child = ret ? -1 : fork();

	if (!child)
		_exit(0);
	if (!ret && (child < 0 || waitpid(child, NULL, 0) < 0))
		ret = fault_set(bench->fault, STEP_OPEN, errno, "fork");
	if (!ret)
		ret = verify(bench, &region);
	region_deregister(&region, &bench->nic);
	return ret;
}

static int run_killed(struct case_bench *bench)
{
	struct region region;
	int ret = register_part(bench, &region, &bench->memory, 0, MIB);

	bench->state->passed = !ret;
	return ret ? ret : raise(SIGKILL);
}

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

static int measure(struct case_bench *bench, const struct buffer *buffer, int64_t bytes,
		   struct registration_latency *latency)
{
	int64_t up[LATENCY_RUNS], down[LATENCY_RUNS];
	struct region region;

	for (int i = 0; i < LATENCY_RUNS; i++) {
		int64_t start = clock_ns();
		int ret = register_part(bench, &region, buffer, 0, bytes);

		if (ret)
			return ret;
		up[i] = clock_ns() - start;
		region_deregister(&region, &bench->nic);
		down[i] = clock_ns() - start - up[i];
	}
	*latency = (struct registration_latency){ bytes, median(up), median(down) };
	return 0;
}

static int64_t bar1_bytes(const struct case_bench *bench)
{
	return known(bench->spec->gpu->bar1_bytes) ? bench->spec->gpu->bar1_bytes.num : INT64_MAX;
}

/* It stays within a quarter of BAR1, which other processes need too. */
static int run_latency(struct case_bench *bench)
{
	static const int64_t sizes[LATENCY_SIZES] = { GPU_PAGE, MIB, 4 * MIB, 64 * MIB };
	int ret;

	buffer_free(&bench->memory);
	ret = allocate(bench, &bench->memory, MIN(sizes[LATENCY_SIZES - 1], bar1_bytes(bench) / 4),
		       false);
	for (int i = 0; !ret && i < LATENCY_SIZES && sizes[i] <= (int64_t)bench->memory.bytes; i++)
		ret = measure(bench, &bench->memory, sizes[i], &bench->state->latency[i]);
	return ret;
}

static bool registers(struct case_bench *bench, int64_t bytes)
{
	struct region region = { 0 };
	struct buffer buffer;
	bool done = !allocate(bench, &buffer, bytes, false) &&
		    !register_part(bench, &region, &buffer, 0, bytes);

	region_deregister(&region, &bench->nic);
	buffer_free(&buffer);
	return done;
}

/* Doubles until the GPU's memory or BAR1 ends, then halves the gap to about a hundredth. */
static int run_largest(struct case_bench *bench)
{
	int64_t good = 0, bad = MIB;

	for (; bad < 4096 * GIB && registers(bench, bad); bad *= 2)
		good = bad;
	while (good && bad - good > MAX(good / 128, MIB)) {
		int64_t middle = (good + bad) / 2;

		*(registers(bench, middle) ? &good : &bad) = middle;
	}
	bench->state->largest_bytes = good;
	return good ? 0 : -EIO;
}

const struct conformance_case conformance_cases[] = {
	{ "aligned", run_aligned },
	{ "unaligned", run_unaligned },
	{ "tiny", run_tiny },
	{ "overlapping", run_overlapping },
	{ "vmm", run_aligned, .vmm = true },
	{ "repeated", run_repeated },
	{ "threaded", run_threaded },
	{ "freed", run_freed, .frees = true },
	{ "fork", run_fork },
	{ "killed", run_killed, .dies = true },
	{ "latency", run_latency },
	{ "largest", run_largest, .disturbs = true },
	{ 0 },
};

void conformance_run(const struct conformance_case *which, const struct case_spec *spec,
		     struct case_state *state)
{
	struct case_bench bench = { spec, state, .fault = &state->fault };
	int ret;

	state->pid = getpid();
	ret = nic_open(&bench.nic, spec->port->dev->name, spec->port->number, spec->gid,
		       bench.fault);
	if (!ret)
		ret = allocate(&bench, &bench.memory, BUFFER_BYTES, which->vmm);
	if (!ret)
		ret = which->run(&bench);
	state->settled_ns = clock_ns();
	state->passed = !ret;
	buffer_free(&bench.memory);
	nic_close(&bench.nic);
}
