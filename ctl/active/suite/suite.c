// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "active/suite/parts.h"
#include "analysis/cause.h"
#include "analysis/plan.h"
#include "mem/source.h"
#include "sys/watchdog.h"
#include "util/units.h"

static void run_case(size_t job, void *state, void *data)
{
	const struct case_run *run = data;

	conformance_run(run->which, run->spec, state);
}

static void on_case_lost(void *shared, struct job_failure failure)
{
	struct case_state *state = shared;

	/* The "killed" case dies on purpose: it has passed, but never sets settled_ns. */
	if (state->passed && !state->settled_ns && !failure.err)
		return;
	state->passed = false;
	fault_set(&state->fault, state->settled_ns ? STEP_RELEASE : state->fault.step, failure.err,
		  "%s", failure.text);
	state->fault.kind = FAULT_DRIVER;
	state->fault.out_of_resources = failure.out_of_resources;
	state->broken = RULE_NONE;
}

static enum driver_rule rule_of(const struct fault *fault)
{
	if (fault->kind == FAULT_DRIVER)
		return RULE_RETURN;
	return fault_in_transfer(fault) ? RULE_DATA : RULE_REGISTER;
}

/* A port that cannot be opened or connected says nothing about the memory's driver. */
static bool is_drivers_fault(const struct node *node, const struct fault *fault)
{
	return !fault_is_caused_by_job(node, fault) && !fault->out_of_resources &&
	       (fault->kind == FAULT_DRIVER ||
		(fault->step != STEP_OPEN && fault->step != STEP_CONNECT));
}

static void judge_failure(struct suite *suite, const struct case_run *run,
			  struct case_result *result)
{
	const struct conformance *report = &suite->report;
	struct result failed = { report->port,
				 report->route,
				 report->method,
				 .outcome = OUTCOME_FAIL,
				 .fault = run->state->fault,
				 .source = report->source };
	const char *vrf = vrf_loopback_cause(suite->node, failed.port, &failed.fault);

	if (failed.fault.unsupported || vrf) {
		case_set_outcome(result, OUTCOME_SKIP,
				 vrf ? vrf : fmt("%s", fault_detail(&failed.fault)));
		return;
	}
	if (fault_in_transfer(&failed.fault))
		iommu_watch_collect(&suite->iommu, suite->node, failed.port->dev,
				    &failed.fault.dma);
	if (result_refused(&failed) && !suite->untraced)
		failed.traced = tracing_explain(&suite->tracer,
						run->last.number ? &run->last : NULL,
						run->complete);
	if (run->state->broken)
		case_set_failure(result, run->state->broken, fmt("%s", failed.fault.text));
	else if (is_drivers_fault(suite->node, &failed.fault))
		case_set_failure(result, rule_of(&failed.fault),
				 failure_reason(suite->node, &failed));
	else
		case_set_outcome(result, OUTCOME_UNKNOWN, failure_reason(suite->node, &failed));
	if (run->complete && run->imbalance)
		result->note = fmt("%s; %s", result->note, run->imbalance);
	if (text_is(run->which->name, "aligned") && !result->registrations)
		suite->skip_rest = "the case \"aligned\" could not register the memory";
}

/* A real NIC reports an IOMMU fault as an error, just as it reports a proper revocation. */
static void judge_iommu_log(struct suite *suite, struct case_result *result)
{
	struct dma_evidence dma = { 0 };

	iommu_watch_collect(&suite->iommu, suite->node, suite->report.port->dev, &dma);
	if (dma.iommu.kind)
		case_set_failure(result, RULE_REVOKE,
				 fmt("the memory was unmapped while the NIC was still using it; %s",
				     iommu_fault_text(&dma.iommu)));
}

static void judge_pass(struct suite *suite, const struct case_run *run, struct case_result *result)
{
	const struct case_state *state = run->state;

	result->note = *state->note ? state->note : NULL;
	if (suite->report.method == MEMORY_PEERMEM)
		suite_judge_trace(suite, run, result);
	if (result->outcome == OUTCOME_PASS && (run->which->frees || run->which->revokes))
		judge_iommu_log(suite, result);
	if (result->outcome == OUTCOME_PASS && *state->unchecked)
		case_set_outcome(result, OUTCOME_UNKNOWN, state->unchecked);
}

static void take_figures(struct conformance *report, const struct case_state *state,
			 struct case_result *result)
{
	result->registrations = state->registrations;
	result->verified_bytes = state->verified_bytes;
	result->gets = *state->gets ? state->gets : NULL;
	if (state->latency[0].bytes)
		memcpy(report->latency, state->latency, sizeof(report->latency));
	report->largest_bytes += state->largest_bytes;
	if (*state->exporter)
		report->exporter = state->exporter;
	if (state->sees_unmapping)
		report->sees_unmapping = state->sees_unmapping;
}

static void try_case(struct suite *suite, const struct conformance_case *which,
		     struct case_result *result)
{
	struct case_run *run = pool_new(struct case_run);
	const struct case_checks *checks = &suite->spec.checks;
	const struct watched_jobs job = {
		.count = 1,
		.state_bytes = sizeof(struct case_state),
		.timeout_ns = (suite->options->timeout_s + 1) * NS_PER_S,
		.run = run_case,
		.on_failure = on_case_lost,
		.data = run,
	};
	int64_t start = clock_ns(), missed = suite->untraced ? 0 : tracer_missed(&suite->tracer);

	run->which = which;
	run->spec = &suite->spec;
	iommu_watch_restart(&suite->iommu);
	run->state = watchdog_run(&job);
	result->outcome = OUTCOME_PASS; /* until something is found wrong */
	result->seconds = (double)(clock_ns() - start) / NS_PER_S;
	take_figures(&suite->report, run->state, result);
	if (!suite->untraced)
		suite_read_trace(suite, run, missed);
	if (which->dies && run->state->passed && checks->unmapped && !run->imbalance)
		run->state->passed = !checks->unmapped(checks->data, run->state);
	(run->state->passed ? judge_pass : judge_failure)(suite, run, result);
	reg_tracker_free(&run->tracker);
}

static const char *why_untestable(const struct suite *suite, const struct route *route,
				  const struct rdma_port *port)
{
	const struct suite_options *options = suite->options;
	const char *why = options->source ? source_lacks(options->source, options->method) :
					    gpu_untestable(route);

	if (why)
		return why;
	if (!port)
		return "there is no RDMA port; run gdrctl status to see why";
	if (port_unusable(suite->node, port))
		return fmt("%s: %s", port->name, port_unusable(suite->node, port));
	return route ? gpu_busy_reason(route->gpu, options->force) : NULL;
}

/* For memory whose device is not known. Hardware is preferred. */
static const struct rdma_port *any_port(const struct node *node)
{
	const struct rdma_port *found = NULL;

	list_each(port, &node->ports)
		if (port->relevant && !port_unusable(node, port) &&
		    (!found || found->dev->software))
			found = port;
	return found;
}

static void choose(struct suite *suite, const struct route *route)
{
	const struct suite_options *options = suite->options;
	const struct rdma_port *port = options->port ? options->port :
				       route	     ? route->port :
						       any_port(suite->node);
	bool data_direct = options->method == MEMORY_DMABUF && route && route->data_direct &&
			   !options->port;

	suite->report.route = route;
	suite->report.port = port;
	suite->skip_rest = why_untestable(suite, route, port);
	if (suite->skip_rest)
		return;
	suite->spec = (struct case_spec){
		.nic = { port, port_default_gid(port), VIA_VERBS, options->method },
		.memory = { options->method, route ? route->gpu->pci->bdf : NULL, options->source,
			    .data_direct = data_direct, .pcie_mapping = data_direct },
		.bar_bytes = route ? route->gpu->bar1_bytes : FACT_IS_ABSENT,
		.timeout_ns = options->timeout_s * NS_PER_S,
	};
}

static const char *why_skipped(const struct suite *suite, const struct conformance_case *which)
{
	if (suite->skip_rest)
		return suite->skip_rest;
	if (which->disturbs && !suite->options->exhaust)
		return "this case can disturb other jobs; add --exhaust-bar1 to run it";
	if (which->vmm && (suite->options->source || !gpu_may_use_cuda(suite->report.route->gpu)))
		return "this case is only for CUDA's memory";
	return NULL;
}

struct conformance suite_run(const struct node *node, const routes *gpus,
			     const struct suite_options *options)
{
	struct suite *suite = pool_new(struct suite);

	suite->node = node;
	suite->options = options;
	suite->report.method = options->method;
	suite->report.source = options->source ? options->source->name : NULL;
	choose(suite, gpus->len ? gpus->at[0] : NULL);
	for (size_t i = 1; suite->skip_rest && i < gpus->len; i++)
		choose(suite, gpus->at[i]);
	suite->untraced = suite->skip_rest || options->method != MEMORY_PEERMEM ?
				  "there is nothing to trace" :
				  options->start_tracer(&suite->tracer, node);
	suite->spec.checks = suite_checks(suite);
	suite->iommu = iommu_watch_open();
	suite->report.traced = !suite->untraced;
	for (const struct conformance_case *which = conformance_cases(options->method); which->name;
	     which++) {
		struct case_result *result = pool_new(struct case_result);

		if (options->cases.len && !strings_have(&options->cases, which->name))
			continue;
		result->name = which->name;
		case_set_outcome(result, OUTCOME_SKIP, why_skipped(suite, which));
		if (!result->note)
			try_case(suite, which, result);
		list_add(&suite->report.cases, result);
	}
	iommu_watch_close(&suite->iommu);
	if (!suite->untraced)
		tracer_close(&suite->tracer);
	return suite->report;
}
