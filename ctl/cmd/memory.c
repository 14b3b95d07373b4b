// SPDX-License-Identifier: GPL-2.0
#include "cmd/memory.h"

#include <limits.h>
#include <strings.h>

#include "mem/source.h"

#define UNSET (-1)

static struct given_memory given = { .file_offset = UNSET,
				     .dmabuf = UNSET,
				     .dmabuf_offset = UNSET };
static const char *plugin, *via;

const struct option_spec memory_options[] = {
	{ "memory-plugin", 0, "LIBRARY", "use the device memory that this shared library allocates",
	  .text = &plugin },
	{ "mmap", 0, "FILE", "use a mapping of this device file, and overwrite that memory",
	  .text = &given.file },
	{ "mmap-offset", 0, "BYTES", "where that mapping begins (default: 0)",
	  .size = &given.file_offset, .max = INT64_MAX },
	{ "dmabuf-fd", 0, "N",
	  "use the dma-buf that this inherited descriptor holds, and overwrite it",
	  .number = &given.dmabuf, .max = INT_MAX },
	{ "dmabuf-offset", 0, "BYTES", "where to begin in that dma-buf (default: 0)",
	  .size = &given.dmabuf_offset, .max = INT64_MAX },
	{ 0 },
};

const struct option_spec via_option[] = {
	{ "via", 0, "LIBRARY",
	  "verbs or libfabric (default: libfabric on EFA and Slingshot, otherwise verbs)",
	  .text = &via },
	{ 0 },
};

enum via via_option_value(void)
{
	if (!via)
		return VIA_DEFAULT;
	if (strcasecmp(via, "verbs") && strcasecmp(via, "libfabric"))
		die(EXIT_USAGE, "--via takes verbs or libfabric, not '%s'", via);
	return strcasecmp(via, "verbs") ? VIA_LIBFABRIC : VIA_VERBS;
}

static void check_combinations(void)
{
	if (plugin && (given.file || given.dmabuf != UNSET))
		die(EXIT_USAGE, "--memory-plugin cannot be used with --mmap or --dmabuf-fd");
	if (given.file_offset != UNSET && !given.file)
		die(EXIT_USAGE, "--mmap-offset needs --mmap");
	if (given.dmabuf_offset != UNSET && given.dmabuf == UNSET)
		die(EXIT_USAGE, "--dmabuf-offset needs --dmabuf-fd");
}

const struct memory_source *memory_source_option(void)
{
	static struct memory_source source;
	struct given_memory opened = given;
	const char *problem;

	check_combinations();
	if (source.ops || (!plugin && !given.file && given.dmabuf == UNSET))
		return source.ops ? &source : NULL;
	opened.file_offset = MAX(given.file_offset, 0);
	opened.dmabuf_offset = MAX(given.dmabuf_offset, 0);
	problem = plugin ? source_open_plugin(&source, plugin) :
			   source_open_given(&source, &opened);
	if (problem)
		die(EXIT_USAGE, "%s", problem);
	return &source;
}

struct invocation with_memory_device(const struct invocation *cli)
{
	const struct memory_source *source = memory_source_option();
	struct invocation asked = *cli;

	if (!source)
		return asked;
	list_each(name, &cli->operands)
		if (pci_addr_parse(name, &(struct pci_addr){ 0 }))
			asked = with_accelerator(&asked, name);
	if (source->device && !source->is_host && !asked.accelerators.len)
		asked = with_accelerator(&asked, source->device);
	return asked;
}

routes named_gpus(const struct invocation *cli, const struct evidence *evidence)
{
	const strings *names = cli->operands.len ? &cli->operands : &cli->accelerators;
	routes named = { 0 };

	list_each(name, names)
		find_route(evidence, name);
	list_each(route, &evidence->routes) {
		bool wanted = false;

		list_each(name, names)
			wanted |= find_route(evidence, name) == route;
		if (wanted)
			list_add(&named, route);
	}
	return named;
}
