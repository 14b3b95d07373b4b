// SPDX-License-Identifier: GPL-2.0
/* The files that people and other programs write. */
#include "analysis/gds/predict.h"
#include "analysis/libs/nccl.h"
#include "analysis/routes.h"
#include "fleet/compare/inventory.h"
#include "fuzz.h"
#include "model/snapshot/snapshot.h"
#include "parse/expect.h"
#include "parse/log/iommu_fault.h"
#include "parse/nccl.h"
#include "parse/site.h"
#include "parse/storage.h"
#include "render/fleet/comparison.h"
#include "render/nccl.h"
#include "render/text.h"
#include "rules/libs/nccl_suggest.h"
#include "rules/silences.h"
#include "util/hostlist.h"

static void show(struct evidence evidence,
		 struct diagnosis *(*judge)(const struct evidence *evidence))
{
	evidence.routes = routes_find(evidence.node);
	evidence.gds = gds_predict(evidence.node, &evidence.routes, &(struct gds_question){ 0 });
	print_findings(stdout, judge(&evidence), true);
}

/* As nccl.conf, to an old and a new NCCL, and as a topology file. */
FUZZ(nccl_conf)
{
	struct node node = *fuzz_node;
	routes gpus = routes_find(&node);

	node.nccl.version = nccl_version_parse(len % 2 ? "2.18.1" : "2.30.1");
	node.nccl.settings = (setting_list){ 0 };
	node.nccl.places = (nccl_places){ 0 };
	if (!nccl_topology_parse(data, len, &node.nccl.places))
		nccl_conf_parse(data, len, "/etc/nccl.conf", node.nccl.version.num,
				&node.nccl.settings);
	nccl_suggest(&(struct evidence){ &node, gpus },
		     &(struct nccl_file){ "/etc/nccl.conf", data, node.nccl.settings });
	print_nccl_plan(&node, nccl_predict(&node, &gpus),
			diagnose(&(struct evidence){ &node, gpus }), true);
}

FUZZ(nccl_log)
{
	strings lines = text_split(data, "\n");
	struct nccl_log log = { 0 };

	list_each(line, &lines)
		nccl_log_take(&log, line);
	print_nccl_log(&log);
	show((struct evidence){ pool_new(struct node), .nccl_log = &log }, diagnose_transfers);
}

FUZZ(iommu_log)
{
	strings lines = text_split(data, "\n");
	struct iommu_log log = { 0 };

	list_each(line, &lines)
		if (iommu_log_take(&log, line))
			MUST(log.fault.kind, "a fault of no kind: %s",
			     iommu_fault_text(&log.fault));
}

FUZZ(snapshot)
{
	struct snapshot *snapshot;

	if (snapshot_parse(data, len, &snapshot))
		return;
	render_all(&snapshot->node);
	check_properties(&snapshot->node);
}

/* As expectations, as a site file, and as a host list. */
FUZZ(expectations)
{
	struct evidence evidence = { fuzz_node };
	strings hosts = { 0 }, again = { 0 };

	expectations_parse(data, len, "file", &evidence.expected);
	silences_parse(data, len, "file", &evidence.silences);
	silences_mistakes(&evidence.silences);
	show(evidence, diagnose);
	if (len > 64 || hostlist_expand(data, &hosts))
		return;
	MUST(!hostlist_expand(hostlist_fold(&hosts), &again) && again.len == hosts.len,
	     "%s is not %s", data, hostlist_fold(&hosts));
}

FUZZ(cufile)
{
	struct node node = *fuzz_node;
	const char *error;

	node.storage.config = (struct cufile_config){ .file = node.storage.config.file };
	cufile_parse(data, len, "cufile.json", &node.storage.config);
	cufile_forbid_compat(data, len, &error);
	show((struct evidence){ &node }, diagnose_storage);
}

/* What clush, pdsh and srun hand to fleet compare. */
FUZZ(replies)
{
	FILE *file = fmemopen(data, len, "r");
	struct fleet_comparison comparison = { 0 };
	struct inventory inventory = { .file = "stdin" };

	replies_read(file, inventory_take, &inventory);
	fclose(file);
	inventory_conclude(&inventory, &(strings){ 0 }, &comparison);
	print_fleet_comparison(&comparison, true);
}
