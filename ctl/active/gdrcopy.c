// SPDX-License-Identifier: GPL-2.0
#include "active/gdrcopy.h"

#include "mem/buffer.h"
#include "mem/gdrcopy.h"
#include "sys/watchdog.h"

struct gdrcopy_jobs {
	routes gpus;
	bool force;
};

static const char *why_skipped(const struct route *route, bool force)
{
	if (!gpu_maker_is_known(route->gpu) || !gpu_may_use_cuda(route->gpu))
		return "gdrcopy supports only NVIDIA GPUs";
	if (route->gpu_state != GPU_USABLE)
		return route->peermem.why;
	return gpu_busy_reason(route->gpu, force);
}

/* Runs in the watchdog's child process. */
static void run_gpu(size_t job, void *shared, void *data)
{
	const struct gdrcopy_jobs *jobs = data;
	const struct route *route = jobs->gpus.at[job];
	struct gdrcopy_state *state = shared;
	const char *why;

	if (!gdrcopy_available(state))
		return;
	why = why_skipped(route, jobs->force);
	if (why)
		fault_unsupported(&state->fault, STEP_OPEN, why);
	else
		gdrcopy_run(route->gpu->pci->bdf, state);
}

static void on_gpu_job_lost(void *shared, struct job_failure failure)
{
	struct gdrcopy_state *state = shared;

	state->passed = false;
	fault_set(&state->fault, STEP_OPEN, failure.err, "%s", failure.text);
}

static struct gdrcopy_result *to_result(const struct gpu *gpu, const struct gdrcopy_state *state)
{
	struct gdrcopy_result *result = pool_new(struct gdrcopy_result);
	const struct fault *fault = &state->fault;

	result->gpu = gpu;
	if (state->passed) {
		result->outcome = OUTCOME_PASS;
		result->verified_bytes = GDRCOPY_BYTES;
		return result;
	}
	result->reason = fault_detail(fault);
	if (!fault->unsupported) {
		result->outcome = OUTCOME_FAIL;
		result->step = gdrcopy_step_name(state->step);
	}
	return result;
}

gdrcopy_results test_gdrcopy(const routes *gpus, const rdma_ports *only,
			     const struct test_options *options)
{
	struct gdrcopy_jobs list = { .force = options->force };
	struct watched_jobs jobs = {
		.state_bytes = sizeof(struct gdrcopy_state),
		.timeout_ns = options->timeout_s * NS_PER_S,
		.run = run_gpu,
		.on_failure = on_gpu_job_lost,
		.data = &list,
	};
	const struct gdrcopy_state *states;
	gdrcopy_results all = { 0 };

	list_each(route, gpus)
		if (port_selected(only, route->port) &&
		    (!list.gpus.len || list.gpus.at[list.gpus.len - 1]->gpu != route->gpu))
			list_add(&list.gpus, route);
	jobs.count = list.gpus.len;
	states = watchdog_run(&jobs);
	for (size_t i = 0; i < list.gpus.len; i++)
		list_add(&all, to_result(list.gpus.at[i]->gpu, &states[i]));
	return all;
}
