// SPDX-License-Identifier: GPL-2.0
/* NCCL_TOPO_FILE: <cpu> elements hold <pci> elements, and one that holds others is a switch. */
#include <expat.h>

#include "parse/nccl.h"

struct topology_parser {
	XML_Parser parser;
	nccl_places *places;
	const char *open[PCI_DEPTH_MAX]; /* the busids of the <pci> elements that we are inside */
	size_t depth;
	int64_t numa_node;
	bool has_system;
};

static const char *attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (text_is(attributes[0], name))
			return attributes[1];
	return "";
}

static void on_start(void *data, const char *element, const char **attributes)
{
	struct topology_parser *reader = data;
	struct nccl_place *place;

	reader->has_system |= text_is(element, "system");
	if (text_is(element, "cpu"))
		reader->numa_node = strtol(attribute(attributes, "numaid"), NULL, 10);
	if (!text_is(element, "pci"))
		return;
	if (reader->depth == PCI_DEPTH_MAX) {
		XML_StopParser(reader->parser, XML_FALSE);
		return;
	}
	place = pool_new(struct nccl_place);
	place->numa_node = reader->numa_node;
	for (size_t i = 0; i < reader->depth; i++)
		list_add(&place->switches, reader->open[i]);
	if (pci_addr_parse(attribute(attributes, "busid"), &place->addr))
		list_add(reader->places, place);
	reader->open[reader->depth++] = fmt("%s", attribute(attributes, "busid"));
}

static void on_end(void *data, const char *element)
{
	struct topology_parser *reader = data;

	reader->depth -= text_is(element, "pci") && reader->depth;
}

bool nccl_topology_parse(const char *data, size_t len, nccl_places *places)
{
	struct topology_parser reader = { .parser = must(XML_ParserCreate(NULL)),
					  .places = places };
	bool good;

	XML_SetUserData(reader.parser, &reader);
	XML_SetElementHandler(reader.parser, on_start, on_end);
	good = XML_Parse(reader.parser, data, (int)len, XML_TRUE) == XML_STATUS_OK &&
	       reader.has_system;
	XML_ParserFree(reader.parser);
	if (!good)
		places->len = 0;
	return good;
}
