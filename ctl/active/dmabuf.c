// SPDX-License-Identifier: GPL-2.0
#include "active/dmabuf.h"

#include <errno.h>

#include "active/mapping_request.h"
#include "active/test.h"
#include "analysis/dma.h"
#include "mem/export.h"
#include "mem/source.h"
#include "sys/watchdog.h"
#include "util/units.h"

struct map_job {
	const struct mapping *mapping;
	const struct dmabuf_options *options;
};

/* Shared with the watchdog's child process. */
struct map_attempt {
	bool exported, p2pdma_refused;
	int ret;
	struct fault fault;
	struct gdr_dmabuf_args answer;
};

static int export_buffer(const struct map_job *job, struct buffer *buffer, struct fault *fault)
{
	const int64_t bytes = job->options->bytes, bar = job->options->bar;
	const struct mapping *mapping = job->mapping;
	const struct pci_dev *provider = mapping->provider;
	struct buffer_spec spec = { MEMORY_DMABUF, .source = job->options->source };
	int ret;

	if (mapping->source == SOURCE_UDMABUF)
		return export_udmabuf(bytes, fault);
	if (mapping->source == SOURCE_VFIO)
		return export_vfio(provider, (int)bar, MIN(bytes, provider->bar_bytes[bar].num),
				   fault);
	if (spec.source && spec.source->dmabuf >= 0)
		return spec.source->dmabuf;
	spec.gpu = provider ? provider->bdf : NULL;
	spec.pcie_mapping = mapping->route && mapping->route->coherent &&
			    pci_is_data_direct(mapping->nic);
	ret = buffer_alloc(buffer, &spec, bytes, fault);
	return ret ? ret : buffer->dmabuf;
}

/* Runs in its own child process, whose exit closes everything that the export opened. */
static void attempt_mapping(size_t job, void *shared, void *data)
{
	const struct mapping *mapping = ((const struct map_job *)data)->mapping;
	struct map_attempt *attempt = shared;
	struct buffer buffer = { 0 };
	struct gdr_dmabuf_args args =
		mapping_request(mapping, export_buffer(data, &buffer, &attempt->fault));
	struct gdr_p2p_args path = { 0 };
	int device;

	if (args.fd < 0)
		return;
	attempt->exported = true;
	device = gdrdev_open();
	attempt->ret = device < 0 ? device : gdrdev_query(device, GDR_IOC_DMABUF, &args);
	attempt->answer = args;
	path.provider = args.provider;
	path.client = args.nic;
	attempt->p2pdma_refused = mapping->provider && !gdrdev_query(device, GDR_IOC_P2P, &path) &&
				  path.verdict == GDR_P2PDMA_NO;
	buffer_free(&buffer);
}

static void on_mapping_lost(void *shared, struct job_failure failure)
{
	struct map_attempt *attempt = shared;

	attempt->exported = false;
	fault_set(&attempt->fault, STEP_OPEN, failure.err, "%s", failure.text);
}

static void try_mapping(struct mapping *mapping, const struct dmabuf_options *options)
{
	const struct watched_jobs job = {
		.count = 1,
		.state_bytes = sizeof(struct map_attempt),
		.timeout_ns = TEST_TIMEOUT_S * NS_PER_S,
		.run = attempt_mapping,
		.on_failure = on_mapping_lost,
		.data = &(struct map_job){ mapping, options },
	};
	const struct map_attempt *attempt = watchdog_run(&job);
	const struct fault *fault = &attempt->fault;

	mapping->state = MAPPING_UNDECIDED;
	mapping->p2pdma_refused = attempt->p2pdma_refused;
	if (attempt->exported && !attempt->ret) {
		mapping_store_answer(mapping, &attempt->answer);
	} else if (attempt->exported) {
		mapping->err = -attempt->ret;
		mapping->reason = mapping_request_problem(mapping->err);
	} else if (fault->unsupported) {
		mapping->state = MAPPING_SKIPPED;
		mapping->reason = fmt("%s", fault->text);
	} else if (fault->step == STEP_EXPORT &&
		   (mapping->source == SOURCE_GPU || mapping->source == SOURCE_USER)) {
		mapping->state = MAPPING_REFUSED;
		mapping->step = "export";
		mapping->reason = fmt("%s", fault_detail(fault));
	} else {
		mapping->reason = fault_text(fault);
	}
}

void dmabuf_map(const struct node *node, struct mapping source, const pci_path *nics,
		const struct dmabuf_options *options, mappings *list)
{
	const char *skip = source.source == SOURCE_USER ?
				   source_lacks(options->source, MEMORY_DMABUF) :
			   source.route ? gpu_untestable(source.route) :
					  NULL;

	if (!skip && source.route)
		skip = gpu_busy_reason(source.route->gpu, options->force);
	if (!skip && !nics->len)
		skip = "there is no RDMA NIC on the PCI bus; use -d BDF to map for another PCI "
		       "function";
	for (size_t i = 0; i < (skip ? 1 : nics->len); i++) {
		struct mapping *added = pool_new(struct mapping);

		*added = source;
		added->reason = skip;
		added->nic = skip ? NULL : nics->at[i];
		if (!skip)
			try_mapping(added, options);
		if (added->state == MAPPING_MAPPED)
			mapping_judge_addresses(node, added);
		list_add(list, added);
	}
}
