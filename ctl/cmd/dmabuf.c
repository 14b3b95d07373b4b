// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "active/dmabuf.h"
#include "analysis/routes.h"
#include "cmd/memory.h"
#include "render/mapping.h"
#include "sys/gdrdev.h"
#include "util/units.h"

static strings devices;
static const char *vfio;
static struct dmabuf_options settings = { 2 * MIB, .bar = -1 };
static bool udmabuf;

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE",
	  "map for this NIC, by name or PCI address, instead of the nearest; may be repeated",
	  .list = &devices },
	{ "vfio", 0, "BDF",
	  "map a BAR of this PCI function, which must be bound to vfio-pci; this resets the device",
	  .text = &vfio },
	{ "bar", 0, "N", "with --vfio, the BAR to map (default: the largest)",
	  .number = &settings.bar, .max = 5 },
	{ "udmabuf", .help = "map system memory from /dev/udmabuf", .flag = &udmabuf },
	{ "size", 's', "BYTES", "buffer size (default: 2M)", .size = &settings.bytes,
	  .min = 4 * KIB, .max = GDR_DMABUF_BYTES_MAX },
	{ "force", .help = "use GPUs even if jobs are using them", .flag = &settings.force },
	{ 0 },
};

static const struct pci_dev *find_function(const struct node *node, const char *text)
{
	struct pci_addr addr;

	return pci_addr_parse(text, &addr) ? pci_find(&node->pci, addr) : NULL;
}

/* Returns the NICs that -d names; without -d, the NIC of @route, or else all NICs. */
static pci_path choose_nics(const struct node *node, const struct route *route)
{
	const struct rdma_port *default_port = route ? route->port : NULL;
	pci_path nics = { 0 };

	list_each(name, &devices) {
		const struct pci_dev *dev = find_function(node, name);

		if (!dev)
			dev = rdma_dma_function(find_ports(node, name).at[0]->dev, route);
		if (!dev)
			die(EXIT_USAGE,
			    "%s has no PCI function, so a buffer cannot be mapped for it", name);
		list_add(&nics, dev);
	}
	if (!devices.len && default_port && rdma_dma_function(default_port->dev, route))
		list_add(&nics, rdma_dma_function(default_port->dev, route));
	if (!devices.len && !default_port)
		list_each(dev, &node->pci)
			if (dev->role == ROLE_NIC)
				list_add(&nics, dev);
	return nics;
}

static void map_for_each(struct evidence *evidence, struct mapping source)
{
	pci_path nics = choose_nics(evidence->node, source.route);

	dmabuf_map(evidence->node, source, &nics, &settings, &evidence->mappings);
}

static void map_gpus(const struct invocation *cli, struct evidence *evidence)
{
	routes gpus = cli->operands.len ? named_gpus(cli, evidence) : evidence->routes;

	if (!cli->operands.len && (vfio || udmabuf))
		return;
	if (!gpus.len)
		die(EXIT_UNDECIDED, "this node has no GPU; use --memory-plugin, --dmabuf-fd, "
				    "--vfio or --udmabuf to test without one");
	list_each(route, &gpus)
		map_for_each(evidence, (struct mapping){ SOURCE_GPU, route, route->gpu->pci });
}

/* Maps the user's memory as each named GPU's, or else as that of no known device. */
static void map_source(const struct invocation *cli, struct evidence *evidence)
{
	routes gpus = named_gpus(cli, evidence);
	const char *name = settings.source->name;

	list_each(route, &gpus)
		map_for_each(evidence,
			     (struct mapping){ SOURCE_USER, route, route->gpu->pci, name });
	if (!gpus.len)
		map_for_each(evidence, (struct mapping){ SOURCE_USER, .source_name = name });
}

static void map_vfio(struct evidence *evidence)
{
	const struct pci_dev *dev = find_function(evidence->node, vfio);

	if (!dev || !text_has(dev->driver.text, "vfio"))
		die(EXIT_USAGE,
		    "--vfio needs the address of a PCI function bound to vfio-pci, and %s is not "
		    "one",
		    vfio);
	settings.bar = settings.bar < 0 ? pci_largest_bar(dev) : settings.bar;
	if (!known(dev->bar_bytes[settings.bar]))
		die(EXIT_USAGE, "%s has no memory BAR %d", dev->bdf, (int)settings.bar);
	map_for_each(evidence, (struct mapping){ SOURCE_VFIO, NULL, dev });
}

static int run(const struct invocation *cli)
{
	struct invocation asked = vfio ? with_accelerator(cli, vfio) : with_memory_device(cli);
	struct diagnosis *diagnosis;
	struct evidence evidence;
	bool tried = false;

	settings.source = memory_source_option();
	if (settings.source && (vfio || udmabuf))
		die(EXIT_USAGE, "--vfio and --udmabuf cannot be used with memory of your own");
	if (settings.bar >= 0 && !vfio)
		die(EXIT_USAGE, "--bar needs --vfio");
	if (vfio && !pci_addr_parse(vfio, &(struct pci_addr){ 0 }))
		die(EXIT_USAGE, "--vfio takes a PCI address such as 0000:19:00.0, not '%s'", vfio);

	settings.bytes = (settings.bytes + getpagesize() - 1) / getpagesize() * getpagesize();
	evidence = gather_evidence(&asked, (struct needs){ .gpu_option_chooses = settings.source });
	list_each(name, &cli->operands)
		find_route(&evidence, name);
	require_module(&evidence);
	if (settings.source)
		map_source(&asked, &evidence);
	else
		map_gpus(cli, &evidence);
	if (vfio)
		map_vfio(&evidence);
	if (udmabuf)
		map_for_each(&evidence, (struct mapping){ SOURCE_UDMABUF });

	diagnosis = diagnose_transfers(&evidence);
	if (cli->json)
		json_print(json_mappings(&evidence.mappings, diagnosis));
	else
		print_mappings(&evidence.mappings, diagnosis, cli->verbose);
	list_each(mapping, &evidence.mappings)
		tried |= mapping->state != MAPPING_SKIPPED;
	return tried ? exit_status(cli, diagnosis) : EXIT_UNDECIDED;
}

const struct command dmabuf_command = {
	.name = "dmabuf",
	.operands = "[GPU...]",
	.summary = "check whether a NIC maps a dma-buf peer-to-peer or in system memory",
	.description = "Allocates a buffer on each GPU, and asks gdr.ko to attach and map it as "
		       "the GPU's nearest NIC would. Shows which memory the addresses point to, or "
		       "which step failed. No data is transferred, and everything is released "
		       "afterwards. Needs CAP_SYS_ADMIN. For the conformance suite, see gdrctl "
		       "dmabuf test --help.",
	.example = "sudo gdrctl dmabuf GPU0 -d mlx5_0 -v",
	.options = { options, memory_options, verbose_option, strict_option, report_options },
	.max_operands = SIZE_MAX,
	.run = run,
};
