/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of a suite's runner share. */
#ifndef ACTIVE_SUITE_PARTS_H
#define ACTIVE_SUITE_PARTS_H

#include "active/suite/suite.h"
#include "collect/iommu_watch.h"
#include "xfer/suite/case.h"

struct suite {
	const struct node *node;
	const struct suite_options *options;
	struct conformance report;
	struct case_spec spec;
	struct tracer tracer;
	struct iommu_watch iommu;
	const char *untraced; /* why there is no trace; NULL if there is one */
	const char *skip_rest;
};

/* One case, and what the trace showed of it. */
struct case_run {
	const struct conformance_case *which;
	const struct case_spec *spec;
	struct case_state *state;
	struct reg_tracker tracker;
	struct registration last;
	const char *imbalance;
	bool complete;
};

static inline void case_set_outcome(struct case_result *result, enum outcome outcome,
				    const char *note)
{
	result->outcome = outcome;
	result->note = note;
}

static inline void case_set_failure(struct case_result *result, enum driver_rule rule,
				    const char *note)
{
	case_set_outcome(result, OUTCOME_FAIL, note);
	result->broken = rule;
}

/* mappings.c: the checks for the suite's method, once it is known whether there is a trace. */
struct case_checks suite_checks(struct suite *suite);

/* callbacks.c */
void suite_read_trace(struct suite *suite, struct case_run *run, int64_t missed_before);
/* For a peermem case that ran without errors. */
void suite_judge_trace(const struct suite *suite, const struct case_run *run,
		       struct case_result *result);

#endif
