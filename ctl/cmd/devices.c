// SPDX-License-Identifier: GPL-2.0
#include "cmd/devices.h"

#include <strings.h>

#include "cmd/options.h"

bool port_is_named(const struct rdma_port *port, const char *name)
{
	const struct pci_dev *pci = port->dev->pci;
	struct pci_addr addr;

	return text_is(name, port->dev->name) || text_is(name, port->name) ||
	       (port->netdev && text_is(name, port->netdev->name)) ||
	       (pci && pci_addr_parse(name, &addr) && !pci_addr_compare(addr, pci->addr));
}

rdma_ports find_ports(const struct node *node, const char *name)
{
	rdma_ports found = { 0 };
	strings names = { 0 };

	list_each(port, &node->ports)
		if (port_is_named(port, name))
			list_add(&found, port);
	if (found.len)
		return found;
	if (node_rdma(node, name))
		die(EXIT_UNDECIDED, "cannot read the ports of %s: %s", name,
		    fact_why(node_rdma(node, name)->port_list));
	list_each(dev, &node->rdma)
		list_add(&names, dev->name);
	die(EXIT_USAGE, "there is no RDMA device '%s'; this node has %s", name,
	    names.len ? strings_brief(&names, 16) : "none");
}

const struct route *find_route(const struct evidence *evidence, const char *name)
{
	strings names = { 0 };
	struct pci_addr addr;
	bool by_address = pci_addr_parse(name, &addr);

	list_each(route, &evidence->routes) {
		const struct pci_dev *pci = route->gpu->pci;

		if (!strcasecmp(name, pci->label) || text_is(fmt("GPU%s", name), pci->label) ||
		    (by_address && !pci_addr_compare(addr, pci->addr)))
			return route;
		list_add(&names, pci->label);
	}
	die(EXIT_USAGE, "there is no GPU '%s'; this node has %s", name,
	    names.len ? strings_brief(&names, 16) : "none");
}
