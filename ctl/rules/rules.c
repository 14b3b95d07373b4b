// SPDX-License-Identifier: GPL-2.0
/* Runs the rules and draws the verdicts. */
#include <strings.h>

#include "analysis/nccl.h"
#include "rules/rule.h"

static const struct rule *const areas[] = {
	/* What was expected comes first: it names the cause where the others see only an absence.
	 */
	expect_rules,  device_rules,   verbs_rules,	   port_rules, roce_rules,
	memlock_rules, gpu_rules,      registration_rules, pcie_rules, data_direct_rules,
	link_rules,    platform_rules, nccl_syntax_rules,  nccl_rules, nccl_log_rules,
	history_rules, rxe_rules,      xfer_rules,	   run_rules,  mapping_rules,
	module_rules,  NULL,
};

/* These answer one command's question, and are no part of the node's state. */
static const struct rule *const other_areas[] = { gds_rules,	    gds_setup_rules, peermem_rules,
						  regression_rules, preflight_rules, NULL };

static int compare_ids(const void *a, const void *b)
{
	return strcmp((*(const struct explanation *const *)a)->id,
		      (*(const struct explanation *const *)b)->id);
}

static void explain_areas(const struct rule *const *area, explanations *list)
{
	for (; *area; area++) {
		for (const struct rule *rule = *area; rule->id; rule++) {
			struct explanation *explanation = pool_new(struct explanation);

			*explanation = (struct explanation){ rule->id, rule->summary, rule->method,
							     rule->ignorable };
			list_add(list, explanation);
		}
	}
}

explanations rules_explained(void)
{
	explanations list = { 0 };

	explain_areas(areas, &list);
	explain_areas(other_areas, &list);
	list_sort(&list, compare_ids);
	return list;
}

struct finding *report(struct inquiry *q, enum severity severity, const char *subject)
{
	struct finding *f = q->found[severity];

	if (!f) {
		f = q->found[severity] = pool_new(struct finding);
		f->id = q->rule->id;
		f->summary = q->rule->summary;
		f->severity = severity;
		f->scope = q->rule->scope;
		f->bearing = q->rule->bearing;
	}
	if (subject)
		finding_subject(f, subject);
	return f;
}

struct finding *report_unread(struct inquiry *q, const char *subject, const char *what,
			      struct fact fact)
{
	struct finding *f = report(q, SEV_UNKNOWN, subject);

	f->summary = fmt("not decided, because %s could not be read", what);
	finding_evidence(f, "%s: %s", subject ? subject : what,
			 absent(fact) ? "the file for that is missing" : fact_why(fact));
	if (!q->node->live)
		f->advice = "The sysroot does not settle it. Run gdrctl on the node itself, as "
			    "root.";
	else if (fact.state == FACT_DENIED && node_in_container(q->node))
		f->advice = "Run gdrctl as root on the host.";
	else if (fact.state == FACT_DENIED)
		f->advice = "Run gdrctl as root.";
	else
		f->advice = "Check that /sys and /proc are mounted, and look in the kernel log for "
			    "a device that failed or went away.";
	return f;
}

static enum verdict verdict_of(const struct finding *f)
{
	static const enum verdict by_severity[] = {
		[SEV_INFO] = VERDICT_READY,
		[SEV_UNKNOWN] = VERDICT_UNKNOWN,
		[SEV_WARN] = VERDICT_DEGRADED,
		[SEV_FAIL] = VERDICT_NEEDS_CONFIGURATION,
	};

	return MAX(by_severity[f->severity], f->at_best);
}

static bool subject_silenced(const silences *list, const struct finding *f, const char *subject)
{
	list_each(silence, list) {
		if (strcasecmp(silence->id, f->id) != 0)
			continue;
		if (!silence->subjects.len)
			return true;
		list_each(named, &silence->subjects)
			if (subject && !strcasecmp(named, subject))
				return true;
	}
	return false;
}

static bool silenced(const silences *list, const struct finding *f)
{
	list_each(subject, &f->subjects)
		if (!subject_silenced(list, f, subject))
			return false;
	return f->subjects.len || subject_silenced(list, f, NULL);
}

static void admit(struct diagnosis *diagnosis, const silences *list, struct finding *f)
{
	if (silenced(list, f)) {
		list_add(&diagnosis->silenced, f->id);
		/* Not hearing of it makes neither absent hardware present nor an unread fact known.
		 */
		if (f->at_best != VERDICT_UNSUPPORTED && f->severity != SEV_UNKNOWN)
			return;
	} else {
		list_add(&diagnosis->findings, f);
	}
	if (f->bearing == BEARS_RDMA)
		diagnosis->rdma = MAX(diagnosis->rdma, verdict_of(f));
	if (f->bearing != BEARS_NOTHING)
		diagnosis->gpudirect = MAX(diagnosis->gpudirect, verdict_of(f));
}

static struct diagnosis *run_areas(const struct rule *const *area, const struct evidence *evidence)
{
	struct diagnosis *diagnosis = pool_new(struct diagnosis);
	const struct nccl_plan *nccl = nccl_predict(evidence->node, &evidence->routes);
	LIST(struct finding) found = { 0 };

	for (; *area; area++) {
		for (const struct rule *rule = *area; rule->id; rule++) {
			struct inquiry q = {
				.evidence = evidence,
				.node = evidence->node,
				.routes = &evidence->routes,
				.results = &evidence->results,
				.nccl = nccl,
				.rule = rule,
			};

			rule->check(&q);
			for (int severity = SEV_INFO; severity <= SEV_FAIL; severity++)
				if (q.found[severity])
					list_add(&found, q.found[severity]);
		}
	}
	for (int severity = SEV_FAIL; severity >= SEV_INFO; severity--)
		list_each(f, &found)
			if ((int)f->severity == severity)
				admit(diagnosis, &evidence->silences, f);
	return diagnosis;
}

struct diagnosis *diagnose(const struct evidence *evidence)
{
	return run_areas(areas, evidence);
}

struct diagnosis *diagnose_storage(const struct evidence *evidence)
{
	return run_areas((const struct rule *const[]){ gds_rules, gds_setup_rules, NULL },
			 evidence);
}

struct diagnosis *diagnose_transfers(const struct evidence *evidence)
{
	static const struct rule *const own[] = { rxe_rules,	  xfer_rules,	 run_rules,
						  nccl_log_rules, mapping_rules, NULL };

	return run_areas(own, evidence);
}

struct diagnosis *diagnose_loading(const struct evidence *evidence)
{
	return run_areas((const struct rule *const[]){ peermem_rules,
						       evidence->node->live ? module_rules : NULL,
						       NULL },
			 evidence);
}

struct diagnosis *diagnose_with(const struct rule *rules, const struct evidence *evidence)
{
	return run_areas((const struct rule *const[]){ rules, NULL }, evidence);
}
