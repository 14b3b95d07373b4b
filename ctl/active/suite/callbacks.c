// SPDX-License-Identifier: GPL-2.0
/* Judges a case of the peermem suite by the callbacks in its trace. */
#include "active/suite/parts.h"
#include "mem/source.h"
#include "util/units.h"

/* The kernel closes a dead process's files some time after it is reaped. */
#define CLEAN_UP_NS (3 * NS_PER_S)
#define CORE_CALLBACKS \
	(1U << CALL_GET_PAGES | 1U << CALL_DMA_MAP | 1U << CALL_DMA_UNMAP | 1U << CALL_PUT_PAGES)

/* Checks that calls balance before the memory is freed, since freeing would hide a leaked pin. */
void suite_read_trace(struct suite *suite, struct case_run *run, int64_t missed_before)
{
	int64_t settled_ns = run->state->settled_ns, deadline = clock_ns() + CLEAN_UP_NS;
	struct reg_tracker *tracker = &run->tracker;
	struct call call;

	tracker->only_pid = run->state->pid ? run->state->pid : -1;
	tracker->nr_clients = suite->tracer.nr_clients;
	while (clock_ns() < deadline) {
		bool waiting = !settled_ns && (tracker->nr_open || tracker->nr_holds);
		const struct registration *r;

		if (!tracer_next(&suite->tracer, &call, waiting ? 50 : 0)) {
			if (waiting)
				continue;
			deadline = 0;
			break;
		}
		if (settled_ns && call.start_ns > settled_ns && !call.lost)
			continue;
		r = reg_tracker_take(tracker, &call);
		if (r && r->number >= run->last.number)
			run->last = *r;
		if (r && r->pinned)
			strings_add_once(&suite->report.modules, fmt("%s", r->acquire.module));
	}
	run->imbalance = reg_tracker_imbalance(tracker);
	run->complete = !tracker->totals.lost && tracer_missed(&suite->tracer) == missed_before &&
			(!deadline || !settled_ns);
}

/*
 * A client that pins with a free callback also promises to invalidate: the GPU driver will take the
 * pages back, whatever the client declares.
 */
static void judge_invalidation(const struct suite *suite, const struct case_run *run,
			       const struct traced_client *client, struct case_result *result)
{
	const struct memory_source *source = suite->options->source;
	enum answer promised = run->tracker.revocable ? run->tracker.revocable :
							client->invalidates;

	if (suite->options->invalidating)
		promised = ANSWER_YES;
	/* Unmapping a file frees nothing, so the client has no reason to invalidate. */
	else if (source && source->is_fixed)
		promised = ANSWER_UNKNOWN;
	if (!run->tracker.nr_uninvalidated)
		result->note = "the client invalidated the region";
	else if (promised == ANSWER_NO)
		result->note = "the client uses persistent pins: the pages stay pinned after the "
			       "buffer is freed";
	else if (!suite->tracer.sees_invalidation)
		case_set_outcome(result, OUTCOME_UNKNOWN,
				 "the RDMA core's invalidation callback is not traced; name it "
				 "with "
				 "--callback invalidate=MODULE:FUNC");
	else if (promised == ANSWER_YES)
		case_set_failure(
			result, RULE_REVOKE,
			"the client claims to support invalidation, but did not invalidate the "
			"region when its memory was freed: the NIC could still write to that "
			"memory");
	else
		result->note = fmt("the client did not invalidate the region, and %s; add "
				   "--invalidating if it should have",
				   run->state->reuse_checked ?
					   "the memory was not reused" :
					   "the file's memory was only unmapped");
}

void suite_judge_trace(const struct suite *suite, const struct case_run *run,
		       struct case_result *result)
{
	const struct traced_client *client = tracer_client(&suite->tracer,
							   run->last.acquire.module);

	if (suite->untraced)
		case_set_outcome(result, OUTCOME_UNKNOWN,
				 fmt("the case ran without errors, but could not be traced: %s",
				     suite->untraced));
	else if (!run->complete)
		case_set_outcome(result, OUTCOME_UNKNOWN,
				 "the case ran without errors, but the trace missed calls");
	else if (!client || (client->kinds & CORE_CALLBACKS) != CORE_CALLBACKS ||
		 run->tracker.totals.mapped != result->registrations)
		case_set_outcome(result, OUTCOME_UNKNOWN,
				 "the case ran without errors, but not all of the client's "
				 "callbacks "
				 "were seen; name its module with --client, or its functions with "
				 "--callback");
	else if (run->imbalance)
		case_set_failure(result, RULE_BALANCE, run->imbalance);
	else if (run->which->frees)
		judge_invalidation(suite, run, client, result);
	else if (!run->tracker.nr_pins && !suite->options->source &&
		 gpu_may_use_cuda(suite->report.route->gpu))
		result->note = "the client's callbacks are balanced, but the trace showed no pins "
			       "in the GPU driver";
}
