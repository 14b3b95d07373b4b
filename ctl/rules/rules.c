// SPDX-License-Identifier: GPL-2.0
/* Runs the rules and draws the verdicts. */
#include "analysis/libs/nccl.h"
#include "rules/rule.h"
#include "rules/silences.h"

/*
 * Each file's table of rules, and the questions that it answers. Equally severe findings come in
 * this order: what was expected is first, as it names the cause where the others see an absence.
 */
/* clang-format off */
#define AREAS(AREA)                                        \
	AREA(expect_rules, ASK_NODE)                       \
	AREA(device_rules, ASK_NODE)                       \
	AREA(verbs_rules, ASK_NODE)                        \
	AREA(port_rules, ASK_NODE)                         \
	AREA(roce_rules, ASK_NODE)                         \
	AREA(memlock_rules, ASK_NODE)                      \
	AREA(gpu_rules, ASK_NODE)                          \
	AREA(registration_rules, ASK_NODE)                 \
	AREA(pcie_rules, ASK_NODE)                         \
	AREA(data_direct_rules, ASK_NODE)                  \
	AREA(link_rules, ASK_NODE)                         \
	AREA(iommu_rules, ASK_NODE)                        \
	AREA(platform_rules, ASK_NODE)                     \
	AREA(nccl_syntax_rules, ASK_NODE)                  \
	AREA(nccl_rules, ASK_NODE)                         \
	AREA(nccl_ports_rules, ASK_NODE)                   \
	AREA(nccl_log_rules, ASK_NODE | ASK_TRANSFERS)     \
	AREA(kernel_log_rules, ASK_NODE)                   \
	AREA(counter_rules, ASK_NODE)                      \
	AREA(rxe_rules, ASK_NODE | ASK_TRANSFERS)          \
	AREA(dma_rules, ASK_NODE | ASK_TRANSFERS)          \
	AREA(xfer_rules, ASK_NODE | ASK_TRANSFERS)         \
	AREA(run_rules, ASK_NODE | ASK_TRANSFERS)          \
	AREA(mapping_rules, ASK_NODE | ASK_TRANSFERS)      \
	AREA(peermem_rules, ASK_PEERMEM)                   \
	AREA(module_rules, ASK_NODE | ASK_MODULE)          \
	AREA(gds_rules, ASK_STORAGE)                       \
	AREA(gds_setup_rules, ASK_STORAGE)                 \
	AREA(regression_rules, ASK_REGRESSIONS)            \
	AREA(preflight_rules, ASK_PREFLIGHT)
/* clang-format on */

#define DECLARE(table, questions) extern const struct rule table[];
#define ENTER(table, questions) { table, questions },

AREAS(DECLARE)

static const struct area {
	const struct rule *rules; /* ends with an empty entry */
	unsigned int questions;
} areas[] = { AREAS(ENTER) };

typedef LIST(const struct rule) rule_list;

static rule_list rules_for(unsigned int questions)
{
	rule_list list = { 0 };

	for (const struct area *area = areas; area < areas + ARRAY_SIZE(areas); area++)
		for (const struct rule *rule = area->rules; rule->id; rule++)
			if (area->questions & questions)
				list_add(&list, rule);
	return list;
}

static int compare_ids(const void *a, const void *b)
{
	return strcmp((*(const struct explanation *const *)a)->id,
		      (*(const struct explanation *const *)b)->id);
}

explanations rules_explained(void)
{
	rule_list rules = rules_for(~0U);
	explanations list = { 0 };

	list_each(rule, &rules) {
		struct explanation *explanation = pool_new(struct explanation);

		*explanation = (struct explanation){ rule->id, rule->summary, rule->method,
						     rule->ignorable };
		list_add(&list, explanation);
	}
	list_sort(&list, compare_ids);
	return list;
}

struct finding *report(struct rule_context *ctx, enum severity severity, const char *subject)
{
	struct finding *f = ctx->found[severity];

	if (!f) {
		f = ctx->found[severity] = pool_new(struct finding);
		f->id = ctx->rule->id;
		f->summary = ctx->rule->summary;
		f->severity = severity;
		f->scope = ctx->rule->scope;
		f->affects = ctx->rule->affects;
	}
	if (subject)
		finding_subject(f, subject);
	return f;
}

struct finding *report_unread(struct rule_context *ctx, const char *subject, const char *what,
			      struct fact fact)
{
	struct finding *f = report(ctx, SEV_UNKNOWN, subject);

	f->summary = fmt("not decided, because %s could not be read", what);
	finding_evidence(f, "%s: %s", subject ? subject : what,
			 absent(fact) ? "the file for that is missing" : fact_why(fact));
	if (!ctx->node->live)
		f->advice =
			"The sysroot does not settle it. Run gdrctl on the node itself, as root.";
	else if (fact.state == FACT_DENIED && node_in_container(ctx->node))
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

static void admit(struct diagnosis *diagnosis, const silences *list, struct finding *f)
{
	if (finding_silenced(list, f)) {
		list_add(&diagnosis->silenced, f->id);
		/* Not hearing of it makes neither absent hardware present nor an unread fact known.
		 */
		if (f->at_best != VERDICT_UNSUPPORTED && f->severity != SEV_UNKNOWN)
			return;
	} else {
		list_add(&diagnosis->findings, f);
	}
	if (f->affects == AFFECTS_RDMA)
		diagnosis->rdma = MAX(diagnosis->rdma, verdict_of(f));
	if (f->affects != AFFECTS_NOTHING)
		diagnosis->gpudirect = MAX(diagnosis->gpudirect, verdict_of(f));
}

static routes all_pairs(const struct evidence *evidence)
{
	const struct route *last = NULL;
	routes pairs = { 0 };

	list_each(route, &evidence->routes)
		list_add(&pairs, route);
	/* The results of one route are together. */
	list_each(result, &evidence->results) {
		if (result->route && result->route->by_request && result->route != last)
			list_add(&pairs, (struct route *)result->route);
		last = result->route;
	}
	return pairs;
}

struct diagnosis *diagnose_for(unsigned int questions, const struct evidence *evidence)
{
	struct diagnosis *diagnosis = pool_new(struct diagnosis);
	const struct nccl_plan *nccl = nccl_predict(evidence->node, &evidence->routes);
	const routes pairs = all_pairs(evidence);
	rule_list rules = rules_for(questions);
	LIST(struct finding) found = { 0 };

	list_each(rule, &rules) {
		struct rule_context ctx = {
			.evidence = evidence,
			.node = evidence->node,
			.routes = &evidence->routes,
			.pairs = &pairs,
			.results = &evidence->results,
			.nccl = nccl,
			.rule = rule,
		};

		rule->check(&ctx);
		for (int severity = SEV_INFO; severity <= SEV_FAIL; severity++)
			if (ctx.found[severity])
				list_add(&found, ctx.found[severity]);
	}
	diagnosis->site_file_wrong = evidence->site_mistakes.len;
	list_each(f, &found) {
		finding_doubt_if_meant(&evidence->silences, f);
		/* Advice may lead up to commands that gdr does not know for this distribution. */
		if (!f->commands.len && text_ends(f->advice, ":"))
			f->advice = fmt("%.*s.", (int)strlen(f->advice) - 1, f->advice);
	}
	for (int severity = SEV_FAIL; severity >= SEV_INFO; severity--)
		list_each(f, &found)
			if ((int)f->severity == severity)
				admit(diagnosis, &evidence->silences, f);
	return diagnosis;
}

struct diagnosis *diagnose(const struct evidence *evidence)
{
	return diagnose_for(ASK_NODE, evidence);
}

struct diagnosis *diagnose_storage(const struct evidence *evidence)
{
	return diagnose_for(ASK_STORAGE, evidence);
}

struct diagnosis *diagnose_transfers(const struct evidence *evidence)
{
	return diagnose_for(ASK_TRANSFERS, evidence);
}

struct diagnosis *diagnose_loading(const struct evidence *evidence)
{
	return diagnose_for(ASK_PEERMEM | (evidence->node->live ? ASK_MODULE : 0), evidence);
}
