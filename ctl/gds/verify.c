// SPDX-License-Identifier: GPL-2.0
#include "gds/verify.h"

#include "gds/counters.h"
#include "sys/watchdog.h"

struct verify_state {
	struct gds_result read, write;
	bool writing;
	int64_t progress;
};

struct pass {
	const struct gds_verification *verification;
	struct verify_state *state;
	struct gds_lane lane;
	struct fault *fault;
};

typedef int step_function(struct gds_lane *lane, const struct gds_extent *at, uint32_t stream,
			  struct fault *fault);

static int for_each_extent(struct pass *pass, const struct gds_file *file, step_function *step,
			   uint32_t stream)
{
	const struct gds_job *job = &pass->verification->job;
	int ret = 0;

	for (int64_t offset = 0; !ret && offset < job->file_bytes; offset += job->io_bytes) {
		const struct gds_extent at = { file, offset,
					       MIN(job->io_bytes, job->file_bytes - offset) };

		ret = step(&pass->lane, &at, stream, pass->fault);
		pass->state->progress++;
	}
	return ret;
}

static int prepare(struct pass *pass, struct gds_file *file, uint32_t stream)
{
	int ret = for_each_extent(pass, file, gds_lane_store, stream);

	file->sparse = false;
	return ret ? ret : gds_file_sync(file, pass->fault);
}

static int write_step(struct gds_lane *lane, const struct gds_extent *at, uint32_t stream,
		      struct fault *fault)
{
	int ret = gds_lane_fill(lane, at, (struct pattern){ stream }, fault);

	return ret ? ret : gds_lane_move(lane, at, true, fault);
}

static int confirm_route(struct pass *pass, const struct gds_counters *before,
			 const struct gds_file *file, struct gds_result *result)
{
	result->bytes = result->verified_bytes = pass->verification->job.file_bytes;
	return gds_confirm_route(pass->lane.engine, before, file, result);
}

static int verify_read(struct pass *pass, struct gds_result *result)
{
	struct gds_file *file = pass->verification->source;
	uint32_t stream = pass->verification->overwrite_source ? gds_new_stream() : 0;
	int ret = stream ? prepare(pass, file, stream) : 0;
	struct gds_counters before = gds_counters_read(pass->lane.engine, false);

	ret = ret ? ret : for_each_extent(pass, file, gds_lane_verify_read, stream);
	return ret ? ret : confirm_route(pass, &before, file, result);
}

/* Writes that allocate blocks may go through the CPU, so the file is filled first. */
static int verify_write(struct pass *pass, struct gds_result *result)
{
	struct gds_file *file = pass->verification->sink;
	int ret = file == pass->verification->source ? 0 : prepare(pass, file, gds_new_stream());
	struct gds_counters before = gds_counters_read(pass->lane.engine, true);
	uint32_t stream = gds_new_stream();

	ret = ret ? ret : for_each_extent(pass, file, write_step, stream);
	ret = ret ? ret : gds_file_sync(file, pass->fault);
	ret = ret ? ret : for_each_extent(pass, file, gds_lane_inspect, stream);
	return ret ? ret : confirm_route(pass, &before, file, result);
}

static void run_both(size_t job, void *shared, void *data)
{
	struct verify_state *state = shared;
	struct pass pass = { data, state, .fault = &state->read.fault };
	struct gds_engine engine;
	int ret = gds_engine_open(&engine, &pass.verification->job, pass.verification->transfer,
				  pass.fault);

	state->progress++;
	ret = ret ? ret : gds_lane_open(&pass.lane, &engine, pass.fault);
	gds_set_outcome(&state->read, ret ? ret : verify_read(&pass, &state->read));
	/*
	 * The write is tried only if the read delivered the right data, by whatever route: a drive
	 * that fails requests gets no more.
	 */
	if (pass.verification->sink && state->read.verified_bytes) {
		state->writing = true;
		pass.fault = &state->write.fault;
		state->write.write = true;
		gds_set_outcome(&state->write, verify_write(&pass, &state->write));
	}
	gds_lane_close(&pass.lane);
	gds_engine_close(&engine);
}

static void record_failure(void *shared, struct job_failure failure)
{
	struct verify_state *state = shared;
	struct gds_result *result = state->writing ? &state->write : &state->read;

	if (result->outcome != OUTCOME_FAIL)
		gds_set_outcome(result,
				fault_set(&result->fault, STEP_COMPLETE, 0, "%s", failure.text));
}

void gds_verify(const struct gds_verification *verification, struct gds_run *run)
{
	struct gds_verification own = *verification;
	const struct watched_jobs jobs = { 1,
					   sizeof(struct verify_state),
					   verification->job.timeout_ns,
					   run_both,
					   record_failure,
					   &own };
	struct verify_state *state = watchdog_run(&jobs);

	gds_files_unlink();
	if (!verification->sink) {
		state->write.fault = verification->no_write;
		gds_set_outcome(&state->write, -1);
	} else if (!state->writing) {
		fault_unsupported(&state->write.fault, STEP_OPEN,
				  "not tried, because the read did not succeed");
	}
	state->write.write = true;
	state->read.transfer = state->write.transfer = verification->transfer;
	list_add(&run->results, &state->read);
	list_add(&run->results, &state->write);
}
