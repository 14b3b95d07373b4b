// SPDX-License-Identifier: GPL-2.0
#include "gds/bench.h"

#include <pthread.h>
#include <time.h>

#include "gds/counters.h"
#include "sys/process.h"
#include "sys/watchdog.h"
#include "util/units.h"

#define REPORT_EVERY_NS (100 * NS_PER_MS)

enum phase { PHASE_PREPARE, PHASE_RUN, PHASE_CHECK };

struct bench_state {
	struct gds_result result;
	_Atomic int64_t progress;
};

struct bench {
	const struct gds_workload *workload;
	const enum gds_transfer *transfers;
	struct bench_state *state;
	struct gds_engine engine;
	uint32_t stored; /* the pattern stream that our own files are filled with */
	uint32_t written;
	bool filled;
	enum phase phase;
	_Atomic bool failed;
	int64_t deadline_ns;
};

struct io_thread {
	struct bench *bench;
	pthread_t thread;
	struct gds_lane lane;
	const struct gds_file *file;
	int64_t first, blocks; /* its share of the file */
	int64_t operations, waited_ns;
	struct fault fault;
	int ret;
};

/*
 * Visits each block once in a pass. Random order uses a full-period generator, and skips values
 * past the end.
 */
static int64_t next_block(const struct io_thread *w, int64_t block)
{
	uint64_t mask = UINT64_MAX >> __builtin_clzll(w->blocks), next = block;

	if (!w->bench->workload->random)
		return block + 1 < w->blocks ? block + 1 : 0;
	do
		next = (next * 6364136223846793005ULL + 1442695040888963407ULL) & mask;
	while (next >= (uint64_t)w->blocks);
	return (int64_t)next;
}

static struct gds_extent extent_of(const struct io_thread *w, int64_t block)
{
	int64_t bytes = w->bench->workload->job.io_bytes;

	return (struct gds_extent){ w->file, (w->first + block) * bytes, bytes };
}

static int prepare(struct io_thread *w)
{
	struct bench *bench = w->bench;
	struct gds_extent at = extent_of(w, 0);
	bool fill = (w->file->ours || bench->workload->write) && !bench->filled;
	int ret = gds_lane_open(&w->lane, &bench->engine, &w->fault);

	ret = ret ? ret :
		    gds_lane_fill(&w->lane, &at, (struct pattern){ bench->written }, &w->fault);
	for (int64_t block = 0; fill && !ret && !bench->failed && block < w->blocks; block++) {
		at = extent_of(w, block);
		ret = gds_lane_store(&w->lane, &at, bench->stored, &w->fault);
		bench->state->progress++;
	}
	return ret || !fill ? ret : gds_file_sync(w->file, &w->fault);
}

static int measure(struct io_thread *w)
{
	struct bench *bench = w->bench;
	const struct gds_workload *load = bench->workload;
	int64_t now = clock_ns(), reported = now, block = 0;
	int ret = buffer_attach(&w->lane.target, &w->fault);

	while (!ret && !bench->failed &&
	       (load->duration_ns ? now < bench->deadline_ns : w->operations < w->blocks)) {
		struct gds_extent at = extent_of(w, block);
		int64_t start = now;

		if (load->verify && load->write) {
			ret = gds_lane_fill(&w->lane, &at, (struct pattern){ bench->written },
					    &w->fault);
			start = clock_ns();
		}
		ret = ret ? ret : gds_lane_move(&w->lane, &at, load->write, &w->fault);
		now = clock_ns();
		w->waited_ns += now - start;
		w->operations++;
		block = next_block(w, block);
		if (now - reported > REPORT_EVERY_NS) {
			reported = now;
			bench->state->progress++;
		}
	}
	return ret;
}

/* Verifies the blocks that the timed run touched. */
static int check(struct io_thread *w)
{
	struct bench *bench = w->bench;
	bool write = bench->workload->write;
	int ret = write ? gds_file_sync(w->file, &w->fault) : 0;
	int64_t block = 0;

	for (int64_t n = MIN(w->operations, w->blocks); bench->workload->verify && !ret && n > 0;
	     n--) {
		struct gds_extent at = extent_of(w, block);

		ret = write ? gds_lane_inspect(&w->lane, &at, bench->written, &w->fault) :
			      gds_lane_verify_read(&w->lane, &at, w->file->ours ? bench->stored : 0,
						   &w->fault);
		block = next_block(w, block);
		bench->state->progress++;
	}
	return ret;
}

static void *run_thread(void *data)
{
	static int (*const phases[])(struct io_thread *) = { prepare, measure, check };
	struct io_thread *w = data;

	w->ret = phases[w->bench->phase](w);
	if (w->ret)
		w->bench->failed = true;
	return NULL;
}

static int run_phase(struct bench *bench, struct io_thread *workers, enum phase phase)
{
	struct fault *fault = &bench->state->result.fault;
	int64_t started = 0;
	int ret = 0;

	bench->phase = phase;
	for (; !ret && started < bench->workload->threads; started += !ret)
		ret = pthread_create(&workers[started].thread, NULL, run_thread, &workers[started]);
	if (ret) {
		bench->failed = true;
		ret = fault_set(fault, STEP_OPEN, ret, "starting a thread");
	}
	for (struct io_thread *w = workers; w < workers + started; w++) {
		pthread_join(w->thread, NULL);
		if (w->ret && !ret) {
			*fault = w->fault;
			ret = w->ret;
		}
	}
	bench->state->progress++;
	return ret;
}

static struct io_thread *divide_work(struct bench *bench)
{
	const struct gds_workload *load = bench->workload;
	struct io_thread *workers = pool_alloc(load->threads * sizeof(*workers));
	int64_t blocks = load->job.file_bytes / load->job.io_bytes;
	bool shared = load->job.files.len == 1;

	for (int64_t i = 0; i < load->threads; i++) {
		workers[i].bench = bench;
		workers[i].file = load->job.files.at[shared ? 0 : i];
		workers[i].first = shared ? blocks * i / load->threads : 0;
		workers[i].blocks = shared ? blocks * (i + 1) / load->threads - workers[i].first :
					     blocks;
	}
	return workers;
}

static int64_t process_cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static int run_timed(struct bench *bench, struct io_thread *workers)
{
	const struct gds_workload *load = bench->workload;
	struct gds_result *result = &bench->state->result;
	struct gds_counters before = gds_counters_read(&bench->engine, load->write);
	int64_t cpu = process_cpu_ns(), start = clock_ns();
	int ret;

	bench->deadline_ns = start + load->duration_ns;
	ret = run_phase(bench, workers, PHASE_RUN);
	result->elapsed_ns = clock_ns() - start;
	result->cpu_ns = process_cpu_ns() - cpu;
	for (const struct io_thread *w = workers; w < workers + load->threads; w++) {
		result->operations += w->operations;
		result->waited_ns += w->waited_ns;
	}
	result->bytes = result->operations * load->job.io_bytes;
	return ret ? ret : gds_confirm_route(&bench->engine, &before, workers->file, result);
}

static void run_one(size_t index, void *shared, void *data)
{
	struct bench *bench = data;
	const struct gds_workload *load = bench->workload;
	struct io_thread *workers = divide_work(bench);
	struct gds_result *result;
	int ret;

	bench->state = shared;
	bench->failed = false;
	bench->written = gds_new_stream();
	result = &bench->state->result;
	result->write = load->write;
	cpu_pin(load->cpus, -1);
	ret = gds_engine_open(&bench->engine, &load->job, bench->transfers[index], &result->fault);
	ret = ret ? ret : run_phase(bench, workers, PHASE_PREPARE);
	bench->filled |= !ret;
	ret = ret ? ret : run_timed(bench, workers);
	ret = ret ? ret : run_phase(bench, workers, PHASE_CHECK);
	for (struct io_thread *w = workers; w < workers + load->threads; w++) {
		if (!ret && load->verify)
			result->verified_bytes += MIN(w->operations, w->blocks) *
						  load->job.io_bytes;
		gds_lane_close(&w->lane);
	}
	gds_engine_close(&bench->engine);
	gds_set_outcome(result, ret);
}

static void record_failure(void *shared, struct job_failure failure)
{
	struct gds_result *result = &((struct bench_state *)shared)->result;

	gds_set_outcome(result, fault_set(&result->fault, STEP_COMPLETE, 0, "%s", failure.text));
}

void gds_bench(const struct gds_workload *workload, const enum gds_transfer *transfers,
	       size_t count, struct gds_run *run)
{
	struct bench bench = { workload, transfers, .stored = gds_new_stream() };
	const struct watched_jobs jobs = { count,
					   sizeof(struct bench_state),
					   workload->job.timeout_ns,
					   run_one,
					   record_failure,
					   &bench };
	struct bench_state *states = watchdog_run(&jobs);

	gds_files_unlink();
	for (size_t i = 0; i < count; i++) {
		states[i].result.transfer = transfers[i];
		states[i].result.write = workload->write;
		states[i].result.random = workload->random;
		list_add(&run->results, &states[i].result);
	}
}
