// SPDX-License-Identifier: GPL-2.0
#include "analysis/distance.h"
#include "cmd/common.h"
#include "render/json/json.h"
#include "render/report/svg.h"
#include "render/text.h"

static bool tree, svg;

static const struct option_spec options[] = {
	{ "tree", .help = "show the PCI tree, with links and ACS", .flag = &tree },
	{ "svg", .help = "print the PCI tree as an SVG picture, with faulty hops marked",
	  .flag = &svg },
	{ 0 },
};

static int run(const struct invocation *cli)
{
	struct evidence evidence = gather_evidence(cli, NO_NEEDS);
	const struct node *node = evidence.node;
	struct topology topology = topology_build(node);

	if (svg && (cli->json || tree))
		die(EXIT_USAGE, "--svg and %s cannot be used together", tree ? "--tree" : "--json");
	if (unread(node->pci_list) && !node->pci.len)
		die(EXIT_UNDECIDED, "cannot read /sys/bus/pci/devices: %s",
		    fact_why(node->pci_list));
	if (cli->json) {
		json_t *report = json_report();

		json_add_topology(report, node, &topology);
		json_print(report);
	} else if (svg) {
		write_svg(stdout, node, diagnose(&evidence));
	} else if (tree) {
		print_tree(node);
	} else {
		print_topology(node, &topology);
	}
	if (unread(node->pci_list))
		die(EXIT_UNDECIDED, "some PCI functions could not be located in the PCI tree: %s",
		    fact_why(node->pci_list));
	list_each(pair, &topology.pairs)
		if (pair->distance == DISTANCE_UNKNOWN)
			die(EXIT_UNDECIDED, "cannot read the NUMA node of %s or %s", pair->a->bdf,
			    pair->b->bdf);
	return EXIT_FINE;
}

const struct command topo_command = {
	.name = "topo",
	.summary = "show the PCIe distance and peer-to-peer support between GPUs, NICs and drives",
	.description = "Shows the PCIe distance between GPUs, RDMA NICs and NVMe drives, in "
		       "nvidia-smi's terms. If gdr.ko is loaded, also shows whether the kernel "
		       "allows peer-to-peer DMA (P2PDMA) for each pair.",
	.example = "sudo gdrctl topo --tree",
	.options = { options, report_options, passive_options },
	.run = run,
};
