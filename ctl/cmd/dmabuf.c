// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "analysis/dma.h"
#include "analysis/plan.h"
#include "analysis/routes.h"
#include "cmd/prove.h"
#include "mem/buffer.h"
#include "mem/export.h"
#include "render/mapping.h"
#include "sys/gdrdev.h"
#include "sys/watchdog.h"
#include "util/units.h"

static strings devices;
static const char *vfio;
static int64_t bytes = 2 * MIB, bar = -1;
static bool udmabuf, force;

static const struct option_spec options[] = {
	{ "ib-dev", 'd', "DEVICE",
	  "map for this NIC, by name or PCI address, instead of the nearest; may be repeated",
	  .list = &devices },
	{ "vfio", 0, "BDF", "map a BAR of this function, which is bound to vfio-pci and gets reset",
	  .text = &vfio },
	{ "bar", 0, "N", "which of its BARs (the largest)", .number = &bar, .max = 5 },
	{ "udmabuf", .help = "map system memory from /dev/udmabuf", .flag = &udmabuf },
	{ "size", 's', "BYTES", "the buffer's size (2M)", .size = &bytes, .min = 4 * KIB,
	  .max = GDR_DMABUF_BYTES_MAX },
	{ "force", .help = "use GPUs that jobs are using too", .flag = &force },
	{ 0 },
};

/* Shared with the watched process. */
struct map_attempt {
	bool exported, p2pdma_refused;
	int ret;
	struct fault fault;
	struct gdr_dmabuf_args answer;
};

static int export_buffer(const struct mapping *mapping, struct buffer *buffer, struct fault *fault)
{
	const struct pci_dev *provider = mapping->provider;
	struct buffer_spec spec = { MEMORY_DMABUF };
	int ret;

	if (mapping->source == SOURCE_UDMABUF)
		return export_udmabuf(bytes, fault);
	if (mapping->source == SOURCE_VFIO)
		return export_vfio(provider, (int)bar, MIN(bytes, provider->bar_bytes[bar].num),
				   fault);
	spec.gpu = provider->bdf;
	spec.pcie_mapping = mapping->route->coherent &&
			    fact_is(mapping->nic->device, PCI_DEVICE_DATA_DIRECT);
	ret = buffer_alloc(buffer, &spec, bytes, fault);
	return ret ? ret : buffer->dmabuf;
}

/* Runs in a watched process of its own, whose end closes what the export opened. */
static void attempt_mapping(size_t job, void *shared, void *data)
{
	const struct mapping *mapping = data;
	struct map_attempt *attempt = shared;
	struct buffer buffer = { 0 };
	struct gdr_dmabuf_args args = {
		.fd = export_buffer(mapping, &buffer, &attempt->fault),
		.nic = GDRDEV_ADDR(struct gdr_pci_addr, mapping->nic->addr),
	};
	struct gdr_p2p_args path = { 0 };
	int device;

	if (args.fd < 0)
		return;
	attempt->exported = true;
	if (mapping->provider) {
		args.flags = GDR_DMABUF_PROVIDER;
		args.provider = GDRDEV_ADDR(struct gdr_pci_addr, mapping->provider->addr);
	}
	device = gdrdev_open();
	attempt->ret = device < 0 ? device : gdrdev_query(device, GDR_IOC_DMABUF, &args);
	attempt->answer = args;
	path.provider = args.provider;
	path.client = args.nic;
	attempt->p2pdma_refused = mapping->provider && !gdrdev_query(device, GDR_IOC_P2P, &path) &&
				  path.verdict == GDR_P2PDMA_NO;
	buffer_free(&buffer);
}

static void lose_mapping(void *shared, struct loss loss)
{
	struct map_attempt *attempt = shared;

	attempt->exported = false;
	fault_set(&attempt->fault, STEP_OPEN, loss.err, "%s", loss.text);
}

static const char *why_unasked(int err)
{
	switch (err) {
	case EPERM:
		return "mapping needs CAP_SYS_ADMIN on the host";
	case ENOTTY:
		return "the loaded gdr.ko is too old to map; reload it";
	case EOPNOTSUPP:
		return "this kernel cannot attach a dma-buf for peer-to-peer";
	case ENXIO:
		return "the NIC has no driver, or is bound to vfio";
	case EBUSY:
		return "the NIC is being bound, unbound or reset; try again";
	case ENODEV:
		return "one of the two devices has gone";
	case ETIMEDOUT:
		return fmt("the exporter did not answer in %d s", GDR_DMABUF_TIMEOUT_MS / 1000);
	default:
		return fmt("gdr.ko did not try: %s", errno_text(err));
	}
}

static void take_answer(struct mapping *mapping, const struct gdr_dmabuf_args *answer)
{
	mapping->exporter = fmt("%s", answer->exporter);
	mapping->bytes = (int64_t)answer->bytes;
	mapping->translated = answer->facts & GDR_DMABUF_TRANSLATED;
	mapping->peer2peer = answer->facts & GDR_DMABUF_PEER2PEER;
	if (answer->step != GDR_DMABUF_MAPPED) {
		mapping->outcome = MAPPING_REFUSED;
		mapping->step = answer->step == GDR_DMABUF_ATTACH ? "attach" : "map";
		mapping->err = (int)answer->error;
		mapping->reason = kernel_errno_text(mapping->err);
		return;
	}
	mapping->outcome = MAPPING_MAPPED;
	mapping->iova_bytes = (int64_t)answer->iova_bytes;
	mapping->nr_segments = answer->nr_segments;
	for (enum location location = 0; location < NR_LOCATIONS; location++)
		mapping->located_bytes[location] = (int64_t)answer->place_bytes[location];
	for (size_t i = 0; i < MIN(answer->nr_segments, GDR_DMABUF_SEGMENTS_MAX); i++) {
		const struct gdr_segment *raw = &answer->segments[i];
		struct segment *segment = pool_new(struct segment);

		*segment = (struct segment){ raw->address, raw->bytes, raw->physical,
					     raw->place < NR_LOCATIONS ? raw->place : 0 };
		list_add(&mapping->segments, segment);
	}
}

static void try_mapping(struct mapping *mapping)
{
	const struct watched_jobs job = { 1,
					  sizeof(struct map_attempt),
					  PROVE_TIMEOUT_S * NS_PER_S,
					  attempt_mapping,
					  lose_mapping,
					  mapping };
	const struct map_attempt *attempt = watchdog_run(&job);
	const struct fault *fault = &attempt->fault;

	mapping->outcome = MAPPING_UNDECIDED;
	mapping->p2pdma_refused = attempt->p2pdma_refused;
	if (attempt->exported && !attempt->ret) {
		take_answer(mapping, &attempt->answer);
	} else if (attempt->exported) {
		mapping->err = -attempt->ret;
		mapping->reason = why_unasked(mapping->err);
	} else if (fault->unsupported) {
		mapping->outcome = MAPPING_SKIPPED;
		mapping->reason = fmt("%s", fault->text);
	} else if (fault->step == STEP_EXPORT && fault->cuda_result) {
		mapping->outcome = MAPPING_REFUSED;
		mapping->step = "export";
		mapping->reason = fmt("%s", fault->text);
	} else {
		mapping->reason = fault_text(fault);
	}
}

static const struct pci_dev *dma_function(const struct rdma_dev *dev)
{
	return dev->dma && !dev->data_direct ? dev->dma : rdma_position(dev);
}

static const struct pci_dev *find_function(const struct node *node, const char *text)
{
	struct pci_addr addr;

	return pci_addr_parse(text, &addr) ? pci_find(&node->pci, addr) : NULL;
}

/* Those that -d names, or else @otherwise, which may be NULL; or else the node's own. */
static pci_path choose_nics(const struct node *node, const struct rdma_port *otherwise)
{
	pci_path nics = { 0 };

	list_each(name, &devices) {
		const struct pci_dev *dev = find_function(node, name);

		if (!dev)
			dev = dma_function(find_ports(node, name).at[0]->dev);
		if (!dev)
			die(EXIT_USAGE, "%s has no PCI function to map for", name);
		list_add(&nics, dev);
	}
	if (!devices.len && otherwise && dma_function(otherwise->dev))
		list_add(&nics, dma_function(otherwise->dev));
	if (!devices.len && !otherwise)
		list_each(dev, &node->pci)
			if (dev->role == ROLE_NIC)
				list_add(&nics, dev);
	return nics;
}

/* @mapping's reason, if it has one, is why it is skipped. */
static void map_for_each(struct evidence *evidence, struct mapping mapping)
{
	pci_path nics = choose_nics(evidence->node, mapping.route ? mapping.route->port : NULL);

	if (!nics.len && !mapping.reason)
		mapping.reason = "there is no RDMA NIC on the PCI bus; -d BDF names any function";
	for (size_t i = 0; i < (mapping.reason ? 1 : nics.len); i++) {
		struct mapping *added = pool_new(struct mapping);

		*added = mapping;
		added->nic = mapping.reason ? NULL : nics.at[i];
		if (added->nic)
			try_mapping(added);
		if (added->outcome == MAPPING_MAPPED)
			mapping_judge_addresses(evidence->node, added);
		list_add(&evidence->mappings, added);
	}
}

static void map_gpu(struct evidence *evidence, const struct route *route)
{
	const char *skip = gpu_untestable(route);

	if (!skip)
		skip = gpu_busy_reason(route->gpu, force);
	map_for_each(evidence,
		     (struct mapping){ SOURCE_GPU, route, route->gpu->pci, .reason = skip });
}

static void map_vfio(struct evidence *evidence)
{
	const struct pci_dev *dev = find_function(evidence->node, vfio);

	if (!dev || !text_has(dev->driver.text, "vfio"))
		die(EXIT_USAGE,
		    "--vfio takes the PCI address of a function that is bound to vfio-pci; %s is "
		    "none",
		    vfio);
	bar = bar < 0 ? pci_largest_bar(dev) : bar;
	if (!known(dev->bar_bytes[bar]))
		die(EXIT_USAGE, "%s has no memory BAR %d", dev->bdf, (int)bar);
	map_for_each(evidence, (struct mapping){ SOURCE_VFIO, NULL, dev });
}

static int run(const strings *operands)
{
	struct diagnosis *diagnosis;
	struct evidence evidence;
	bool tried = false;

	if (bar >= 0 && !vfio)
		die(EXIT_USAGE, "--bar goes with --vfio");
	if (vfio && !pci_addr_parse(vfio, &(struct pci_addr){ 0 }))
		die(EXIT_USAGE, "--vfio takes a PCI address such as 0000:19:00.0, not '%s'", vfio);
	if (vfio)
		strings_add_once(&common.accelerators, vfio);
	bytes = (bytes + getpagesize() - 1) / getpagesize() * getpagesize();
	evidence = gather_evidence();
	list_each(name, operands)
		find_route(&evidence, name);
	require_module(&evidence);
	if (!vfio && !udmabuf && !evidence.routes.len)
		die(EXIT_UNDECIDED, "this node has no GPU; --vfio and --udmabuf need none");
	list_each(name, operands)
		map_gpu(&evidence, find_route(&evidence, name));
	if (!vfio && !udmabuf && !operands->len)
		list_each(route, &evidence.routes)
			map_gpu(&evidence, route);
	if (vfio)
		map_vfio(&evidence);
	if (udmabuf)
		map_for_each(&evidence, (struct mapping){ SOURCE_UDMABUF });

	diagnosis = diagnose_transfers(&evidence);
	if (common.json)
		json_print(json_mappings(&evidence.mappings, diagnosis));
	else
		print_mappings(&evidence.mappings, diagnosis, common.verbose);
	list_each(mapping, &evidence.mappings)
		tried |= mapping->outcome != MAPPING_SKIPPED;
	return tried ? exit_status(diagnosis) : EXIT_UNDECIDED;
}

const struct command dmabuf_command = {
	.name = "dmabuf",
	.operands = "[GPU...]",
	.summary = "whether a dma-buf maps peer-to-peer for a NIC, or lands in system memory",
	.description = "Makes a buffer on each GPU, and has gdr.ko attach and map it as the GPU's "
		       "nearest NIC would. It shows where the addresses lead, or which step "
		       "refused. Everything is undone and no data moves. It needs CAP_SYS_ADMIN.",
	.example = "sudo gdrctl dmabuf GPU0 -d mlx5_0 -v",
	.options = { options, verbose_option, strict_option, report_options },
	.max_operands = SIZE_MAX,
	.run = run,
};
