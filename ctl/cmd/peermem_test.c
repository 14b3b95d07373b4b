// SPDX-License-Identifier: GPL-2.0
/* Runs each conformance case under the watchdog and a trace, and judges the two together. */
#include "analysis/cause.h"
#include "analysis/plan.h"
#include "cmd/prove.h"
#include "cmd/tracing.h"
#include "collect/iommu_watch.h"
#include "mem/buffer.h"
#include "render/peermem.h"
#include "sys/watchdog.h"
#include "util/units.h"
#include "xfer/conformance.h"

/* The kernel closes a dead process's files some time after it is reaped. */
#define CLEAN_UP_NS (3 * NS_PER_S)
#define CORE_CALLBACKS \
	(1U << CALL_GET_PAGES | 1U << CALL_DMA_MAP | 1U << CALL_DMA_UNMAP | 1U << CALL_PUT_PAGES)

static const char *device;
static strings chosen;
static int64_t timeout_s = PROVE_TIMEOUT_S;
static bool force, exhaust, junit, invalidating;

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE", "register with this device instead of the GPU's nearest",
	  .text = &device },
	{ "case", 0, "NAME",
	  "run only aligned, unaligned, tiny, overlapping, vmm, repeated, threaded, freed, fork, "
	  "killed, latency or largest; may be repeated",
	  .list = &chosen },
	{ "exhaust-bar1", .help = "also find the largest size that registers; disturbs other jobs",
	  .flag = &exhaust },
	{ "invalidating",
	  .help = "the client promises to invalidate a region whose memory is freed",
	  .flag = &invalidating },
	{ "timeout", 0, "SECONDS", "the time limit of each step (30)", .number = &timeout_s,
	  .min = 1, .max = 3600 },
	{ "force", .help = "use a GPU that a job is using too", .flag = &force },
	{ "junit", .help = "print JUnit XML", .flag = &junit },
	{ 0 },
};

struct suite {
	const struct node *node;
	struct conformance report;
	struct case_spec spec;
	struct tracer tracer;
	struct iommu_watch iommu;
	const char *untraced; /* why */
	const char *skip_rest;
};

/* One case, and what the trace showed of it. */
struct case_run {
	const struct conformance_case *which;
	const struct case_spec *spec;
	const struct case_state *state;
	struct reg_tracker tracker;
	struct registration last;
	const char *imbalance;
	bool complete;
};

static void run_case(size_t job, void *state, void *data)
{
	const struct case_run *trial = data;

	conformance_run(trial->which, trial->spec, state);
}

static void lose_case(void *shared, struct loss loss)
{
	struct case_state *state = shared;

	/* Only the case that kills itself has passed and not settled. */
	if (state->passed && !state->settled_ns && !loss.err)
		return;
	state->passed = false;
	fault_set(&state->fault, state->settled_ns ? STEP_RELEASE : state->fault.step, loss.err,
		  "%s", loss.text);
	state->fault.kind = FAULT_DRIVER;
}

/* The balance is taken before the memory is freed, which would hide a pin that leaked. */
static void read_trace(struct suite *suite, struct case_run *trial, int64_t missed_before)
{
	int64_t settled_ns = trial->state->settled_ns, deadline = clock_ns() + CLEAN_UP_NS;
	struct reg_tracker *tracker = &trial->tracker;
	struct call call;

	tracker->only_pid = trial->state->pid ? trial->state->pid : -1;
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
		if (r && r->number >= trial->last.number)
			trial->last = *r;
		if (r && r->pinned)
			strings_add_once(&suite->report.modules, fmt("%s", r->acquire.module));
	}
	trial->imbalance = reg_tracker_imbalance(tracker);
	trial->complete = !tracker->totals.lost && tracer_missed(&suite->tracer) == missed_before &&
			  (!deadline || !settled_ns);
}

static void conclude(struct case_result *result, enum case_outcome outcome, const char *note)
{
	result->outcome = outcome;
	result->note = note;
}

static void judge_failure(struct suite *suite, const struct case_run *trial,
			  struct case_result *result)
{
	struct result failed = { suite->spec.port, suite->report.route, MEMORY_PEERMEM,
				 .outcome = OUTCOME_FAIL, .fault = trial->state->fault };

	if (failed.fault.unsupported) {
		conclude(result, CASE_SKIP, fmt("%s", failed.fault.text));
		return;
	}
	if (fault_in_transfer(&failed.fault))
		iommu_watch_collect(&suite->iommu, suite->node, failed.port->dev,
				    &failed.fault.dma);
	if (result_refused(&failed) && !suite->untraced)
		failed.traced = tracing_explain(&suite->tracer,
						trial->last.number ? &trial->last : NULL,
						trial->complete);
	conclude(result,
		 fault_is_caused_by_job(suite->node, &failed.fault) ? CASE_UNKNOWN : CASE_FAIL,
		 failure_reason(suite->node, &failed));
	if (trial->complete && trial->imbalance)
		result->note = fmt("%s; %s", result->note, trial->imbalance);
	if (trial->which == conformance_cases && !result->registrations)
		suite->skip_rest = "the first case could not register";
}

/* A pin with a callback is a promise too: the GPU driver will take the pages whatever is said. */
static void judge_invalidation(const struct suite *suite, const struct case_run *trial,
			       const struct traced_client *client, struct case_result *result)
{
	enum answer promised = trial->tracker.revocable ? trial->tracker.revocable :
							  client->invalidates;

	if (invalidating)
		promised = ANSWER_YES;
	if (!trial->tracker.nr_uninvalidated)
		result->note = "the client invalidated the region";
	else if (promised == ANSWER_NO)
		result->note = "a persistent client: its pin outlives the buffer";
	else if (!suite->tracer.sees_invalidation)
		conclude(result, CASE_UNKNOWN,
			 "the RDMA core's invalidation callback is not probed; name it with "
			 "--callback invalidate=MODULE:FUNC");
	else if (promised == ANSWER_YES)
		conclude(result, CASE_FAIL,
			 "the client promises invalidation, and the memory was freed without one: "
			 "the NIC could still write there");
	else
		conclude(result, CASE_UNKNOWN,
			 "there was no invalidation, and whether the client promises one was not "
			 "seen; --invalidating says that it does");
}

static void judge_balance(const struct suite *suite, const struct case_run *trial,
			  struct case_result *result)
{
	const struct traced_client *client = tracer_client(&suite->tracer,
							   trial->last.acquire.module);

	if (!trial->complete)
		conclude(result, CASE_UNKNOWN, "it worked, but the trace missed calls");
	else if (!client || (client->kinds & CORE_CALLBACKS) != CORE_CALLBACKS ||
		 trial->tracker.totals.mapped != result->registrations)
		conclude(result, CASE_UNKNOWN,
			 "it worked, but not all of the client's callbacks were seen; name them "
			 "with --callback");
	else if (trial->imbalance)
		conclude(result, CASE_FAIL, trial->imbalance);
	else if (trial->which->frees)
		judge_invalidation(suite, trial, client, result);
	else if (!trial->tracker.nr_pins)
		result->note = "the callbacks balance; pins in the GPU driver were not seen";
}

static void try_case(struct suite *suite, const struct conformance_case *which,
		     struct case_result *result)
{
	struct case_run *trial = pool_new(struct case_run);
	const struct watched_jobs job = {
		1, sizeof(struct case_state), (timeout_s + 1) * NS_PER_S, run_case, lose_case, trial
	};
	int64_t start = clock_ns(), missed = suite->untraced ? 0 : tracer_missed(&suite->tracer);

	trial->which = which;
	trial->spec = &suite->spec;
	iommu_watch_restart(&suite->iommu);
	trial->state = watchdog_run(&job);
	result->seconds = (double)(clock_ns() - start) / NS_PER_S;
	result->registrations = trial->state->registrations;
	result->verified_bytes = trial->state->verified_bytes;
	if (trial->state->latency[0].bytes)
		memcpy(suite->report.latency, trial->state->latency, sizeof(suite->report.latency));
	suite->report.largest_bytes += trial->state->largest_bytes;
	if (!suite->untraced)
		read_trace(suite, trial, missed);
	if (!trial->state->passed)
		judge_failure(suite, trial, result);
	else if (suite->untraced)
		conclude(result, CASE_UNKNOWN, fmt("it worked, untraced: %s", suite->untraced));
	else
		judge_balance(suite, trial, result);
	reg_tracker_free(&trial->tracker);
}

static void check_chosen(void)
{
	strings names = { 0 };

	for (const struct conformance_case *which = conformance_cases; which->name; which++)
		list_add(&names, which->name);
	list_each(name, &chosen)
		if (!strings_have(&names, name))
			die(EXIT_USAGE, "there is no case '%s'; there are %s", name,
			    strings_join(&names, ", "));
	if (junit && common.json)
		die(EXIT_USAGE, "--junit and --json do not go together");
}

static const char *why_not(const struct node *node, const struct route *route,
			   const struct rdma_port *port)
{
	if (gpu_untestable(route))
		return gpu_untestable(route);
	if (!port)
		return "there is no RDMA port";
	if (port_unusable(node, port))
		return fmt("%s: %s", port->name, port_unusable(node, port));
	return gpu_busy_reason(route->gpu, force);
}

/* The named GPU, or else the first that can be used. */
static void choose(struct suite *suite, const struct evidence *evidence, const char *name)
{
	const struct route *named = name ? find_route(evidence, name) : NULL;
	const struct rdma_port *port = device ? find_ports(evidence->node, device).at[0] : NULL;

	if (!evidence->routes.len)
		die(EXIT_UNDECIDED, "this node has no GPU; --gpu BDF treats a PCI function as one");
	list_each(route, &evidence->routes) {
		if (named && route != named)
			continue;
		suite->report.route = route;
		suite->report.port = port ? port : route->port;
		suite->skip_rest = why_not(evidence->node, route, suite->report.port);
		if (suite->skip_rest)
			continue;
		suite->spec = (struct case_spec){ suite->report.port,
						  port_default_gid(suite->report.port), route->gpu,
						  timeout_s * NS_PER_S };
		return;
	}
}

static int run(const strings *operands)
{
	struct suite *suite = pool_new(struct suite);
	size_t counts[CASE_SKIP + 1] = { 0 };
	struct evidence evidence;

	check_chosen();
	evidence = gather_evidence();
	suite->node = evidence.node;
	choose(suite, &evidence, operands->len ? operands->at[0] : NULL);
	suite->untraced = suite->skip_rest ? suite->skip_rest :
					     tracing_start(&suite->tracer, evidence.node);
	suite->iommu = iommu_watch_open();
	suite->report.traced = !suite->untraced;
	for (const struct conformance_case *which = conformance_cases; which->name; which++) {
		struct case_result *result = pool_new(struct case_result);

		if (chosen.len && !strings_have(&chosen, which->name))
			continue;
		result->name = which->name;
		if (suite->skip_rest)
			conclude(result, CASE_SKIP, suite->skip_rest);
		else if (which->disturbs && !exhaust)
			conclude(result, CASE_SKIP,
				 "it can disturb other jobs; --exhaust-bar1 runs it");
		else
			try_case(suite, which, result);
		list_add(&suite->report.cases, result);
		counts[result->outcome]++;
	}
	iommu_watch_close(&suite->iommu);
	if (!suite->untraced)
		tracer_close(&suite->tracer);
	if (junit)
		print_conformance_junit(&suite->report);
	else if (common.json)
		json_print(json_conformance(&suite->report));
	else
		print_conformance(&suite->report);
	if (counts[CASE_FAIL])
		return EXIT_FAILED;
	return counts[CASE_UNKNOWN] || !counts[CASE_PASS] ? EXIT_UNDECIDED : EXIT_FINE;
}

const struct command peermem_test_command = {
	.name = "peermem test",
	.operands = "[GPU]",
	.summary = "hold a peer-memory client to the rules, case by case",
	.description = "Registers one GPU's memory through verbs in awkward ways, verifies "
		       "transfers through it, and checks from a trace that after each case every "
		       "callback and every pin is undone. A faulty client runs in the kernel: use "
		       "a node that can be rebooted.",
	.example = "sudo gdrctl peermem test GPU0 --junit",
	.options = { options, callback_option, report_options },
	.max_operands = 1,
	.run = run,
};
