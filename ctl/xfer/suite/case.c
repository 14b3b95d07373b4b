// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "xfer/suite/steps.h"

static int run_importer(struct case_context *ctx)
{
	const struct case_checks *checks = &ctx->spec->checks;

	return checks->import(checks->data, &ctx->memory, ctx->which->importer, ctx->state);
}

static const struct conformance_case peermem_cases[] = {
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
	{ "latency", run_latency, .timed = true },
	{ "largest", run_largest, .timed = true, .disturbs = true },
	{ 0 },
};

static const struct conformance_case dmabuf_cases[] = {
	{ "dynamic", run_importer, IMPORTER_DYNAMIC },
	{ "pinned", run_importer, IMPORTER_PINNED },
	{ "revocable", run_importer, IMPORTER_REVOCABLE },
	{ "aligned", run_aligned },
	{ "unaligned", run_unaligned },
	{ "tiny", run_tiny },
	{ "end", run_end },
	{ "overlapping", run_overlapping },
	{ "threaded", run_threaded },
	{ "closed", run_closed },
	{ "freed", run_freed_under_traffic, .frees = true },
	{ "moved", run_moved },
	{ "revoked", run_revoked, .revokes = true },
	{ "killed", run_owner_killed, .frees = true, .forks_first = true },
	{ 0 },
};

const struct conformance_case *conformance_cases(enum memory method)
{
	return method == MEMORY_DMABUF ? dmabuf_cases : peermem_cases;
}

void conformance_run(const struct conformance_case *which, const struct case_spec *spec,
		     struct case_state *state)
{
	struct case_context ctx = { which, spec, state, .fault = &state->fault };
	const struct case_checks *checks = &spec->checks;
	bool checked = checks->begin && !which->timed;
	int ret;

	state->pid = getpid();
	nic_expect_gpu_memory();
	if (checked)
		checks->begin(checks->data, state);
	ret = which->forks_first ? 0 : case_open(&ctx);
	if (!ret)
		ret = which->run(&ctx);
	/* This comes before the free, which could hide a leak. */
	if (!ret && checked)
		ret = checks->unmapped(checks->data, state);
	state->settled_ns = clock_ns();
	state->passed = !ret;
	buffer_free(&ctx.memory);
	nic_close(&ctx.nic);
}
