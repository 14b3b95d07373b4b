// SPDX-License-Identifier: GPL-2.0
#include "cmd/devices.h"

#include <strings.h>

#include "cmd/options.h"

/* topo's matrix calls the NICs NIC0, NIC1 and so on. */
static const struct pci_dev *nic_by_index(const struct node *node, const char *name)
{
	int index = 0;

	list_each(dev, &node->pci)
		if (dev->role == ROLE_NIC && !strcasecmp(name, fmt("NIC%d", index++)))
			return dev;
	return NULL;
}

rdma_ports find_ports(const struct node *node, const char *name)
{
	const struct pci_dev *nic = nic_by_index(node, name);
	rdma_ports found = { 0 };
	strings names = { 0 };

	list_each(port, &node->ports)
		if (port_is_named(port, name) || (nic && nic == port->dev->pci))
			list_add(&found, port);
	if (found.len)
		return found;
	if (node_rdma(node, name))
		die(EXIT_UNDECIDED, "cannot read the ports of %s: %s", name,
		    fact_why(node_rdma(node, name)->port_list));
	list_each(port, &node->ports)
		strings_add_once(&names, strpbrk(name, "/") ? port->name : port->dev->name);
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
