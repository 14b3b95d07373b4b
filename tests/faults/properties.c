// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "analysis/libs/predict.h"
#include "properties.h"

#include "analysis/distance.h"
#include "analysis/expect.h"
#include "analysis/gds/predict.h"
#include "analysis/libs/nccl.h"
#include "analysis/modules/preflight.h"
#include "analysis/routes.h"
#include "collect/collect.h"
#include "collect/identity.h"
#include "fleet/compare/properties.h"
#include "model/secrets.h"
#include "render/gds/gds.h"
#include "render/health.h"
#include "render/json/json.h"
#include "render/libs/nccl.h"
#include "render/libs/plans.h"
#include "render/peermem.h"
#include "render/preflight.h"
#include "render/report/report.h"
#include "render/text.h"
#include "rules/changes/compare.h"
#include "rules/libs/nccl_suggest.h"
#include "rules/rules.h"

void broken(const char *what)
{
	fprintf(stderr, "broken: %s\n", what);
	abort();
}

struct node *collect_all(const char *sysroot)
{
	const struct collect_options all = { .module_files = true,
					     .with_storage = true,
					     .all_kernels = true };
	struct node *node;
	struct fs fs;

	MUST(!fs_open_root(&fs, sysroot), "%s cannot be opened", sysroot);
	node = collect_node(&fs, &all);
	fs_close(&fs);
	return node;
}

static struct evidence evidence_of(const struct node *node)
{
	struct evidence evidence = { node, routes_find(node) };

	evidence.gds = gds_predict(node, &evidence.routes, &(struct gds_question){ "/data" });
	return evidence;
}

static void render_report(const struct evidence *evidence, const struct diagnosis *diagnosis)
{
	const struct node *node = evidence->node;
	const struct node_report report = { "today", node, evidence->routes, topology_build(node),
					    .diagnosis = diagnosis };
	const struct document doc = report_document(&report);
	const struct health health = { node, diagnosis };
	const library_plans plans = libraries_predict(node, &evidence->routes, NULL);

	list_each(plan, &plans)
		print_library_plan(plan, true);
	print_status(node, &evidence->routes, &plans, NULL, NULL, diagnosis, true);
	print_topology(node, &report.topology);
	print_tree(node);
	write_html(stdout, &doc);
	json_decref(report_json(&report));
	write_health_prometheus(stdout, &health);
}

struct verdicts verdicts_of(const struct node *node)
{
	const struct evidence evidence = evidence_of(node);
	const struct diagnosis *status = diagnose(&evidence);

	return (struct verdicts){ status->rdma, status->gpudirect,
				  diagnose_storage(&evidence)->gpudirect };
}

void render_all(const struct node *node)
{
	struct evidence evidence = evidence_of(node);
	const struct diagnosis *status = diagnose(&evidence),
			       *storage = diagnose_storage(&evidence);
	const struct learned_expectations learned = expect_learn(node, &evidence.routes,
								 &evidence.judgements);

	render_report(&evidence, status);
	print_nccl_plan(node, nccl_predict(node, &evidence.routes), status, true);
	nccl_suggest(&evidence, NULL);
	print_peermem(node, diagnose_loading(&evidence), NULL);
	print_gds_plan(node, evidence.gds, storage, true);
	write_expectations(stdout, &learned);
	free(node_properties(node, &evidence.routes, false));
	list_each(kernel, &node->kernels) {
		struct preflight *preflight = preflight_predict(node, &evidence.routes, kernel);

		preflight->chosen_because = "as requested";
		print_preflight(node, preflight, diagnose_preflight(&evidence, preflight), true);
	}
}

static const char *findings_of(const struct node *node)
{
	const struct evidence evidence = evidence_of(node);
	const struct diagnosis *all[] = { diagnose(&evidence), diagnose_loading(&evidence),
					  diagnose_storage(&evidence) };
	strings lines = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		list_add(&lines,
			 fmt("%s %s", verdict_name(all[i]->rdma), verdict_name(all[i]->gpudirect)));
		list_each(f, &all[i]->findings)
			list_add(&lines, fmt("%s %s %s %zu", f->id, severity_name(f->severity),
					     scope_name(f->scope), f->subjects.len));
	}
	return strings_join(&lines, "\n");
}

static void check_replay(const struct node *node)
{
	const struct snapshot taken = { "today", "a test", .node = *node };
	json_t *json = snapshot_to_json(&taken);
	struct snapshot *replayed, *redacted;
	const char *problem = snapshot_from_json(json, &replayed), *before, *after;

	json_decref(json);
	MUST(!problem, "its own snapshot %s", problem);
	before = findings_of(node);
	after = findings_of(&replayed->node);
	MUST(text_is(before, after), "it has\n%s\nand its snapshot\n%s", before, after);
	node_hide_secrets(&replayed->node);
	problem = snapshot_redact(replayed, collect_identity(NULL, node), &redacted);
	MUST(!problem, "its redacted snapshot %s", problem);
}

void check_properties(const struct node *node)
{
	const struct evidence evidence = evidence_of(node);
	const struct comparison *itself = compare_nodes(&evidence, &evidence,
							&(struct tolerances){ 0 });

	list_each(change, &itself->changes)
		broken(fmt("it differs from itself: %s", change_text(change)));
	list_each(a, &node->pci)
		list_each(b, &node->pci)
			MUST(pci_distance(a, b) == pci_distance(b, a) &&
				     pci_hops(a, b) == pci_hops(b, a),
			     "%s to %s is not as far as back", a->bdf, b->bdf);
	check_replay(node);
}
