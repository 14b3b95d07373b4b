// SPDX-License-Identifier: GPL-2.0
#include "render/report/devinfo.h"

#include <inttypes.h>

#include "render/cells.h"

#define INDENT 4
#define VALUE_COLUMN 24
#define NODE_TYPE_USNIC 5
#define NODE_TYPE_USNIC_UDP 6
#define NODE_TYPE_UNSPECIFIED 7

static void add_field(strings *lines, int depth, const char *name, const char *value)
{
	list_add(lines, fmt("%*s%-*s %s", depth * INDENT, "", VALUE_COLUMN - depth * INDENT,
			    fmt("%s:", name), value ? value : "unknown"));
}

static const char *transport(struct fact node_type)
{
	if (!known(node_type))
		return NULL;
	switch (node_type.num) {
	case NODE_TYPE_IWARP:
		return "iWARP (1)";
	case NODE_TYPE_USNIC:
		return "usNIC (2)";
	case NODE_TYPE_USNIC_UDP:
		return "usNIC UDP (3)";
	case NODE_TYPE_UNSPECIFIED:
		return "unspecified (4)";
	default:
		return "InfiniBand (0)";
	}
}

static const char *state(struct fact fact)
{
	static const char *const names[] = { "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER" };

	if (!fact_above(fact, 0) || fact.num > PORT_ACTIVE_DEFER)
		return NULL;
	return fmt("PORT_%s (%d)", names[fact.num - 1], (int)fact.num);
}

static const char *mtu(struct fact bytes)
{
	for (int code = 1; code <= 5; code++)
		if (fact_is(bytes, 128 << code))
			return fmt("%d (%d)", 128 << code, code);
	return cell_number(bytes);
}

static void add_port(strings *lines, const struct rdma_port *port)
{
	add_field(lines, 1, "port", fmt("%d", port->number));
	add_field(lines, 2, "state", state(port->state));
	add_field(lines, 2, "active_mtu", mtu(port->mtu_bytes));
	if (!fact_is(port->link_layer, LINK_ETHERNET)) {
		add_field(lines, 2, "sm_lid", cell_number(port->sm_lid));
		add_field(lines, 2, "port_lid", cell_number(port->lid));
	}
	add_field(lines, 2, "link_layer", port_link_name(port));
	/* A port without a link reports a made-up rate, and so does rxe. */
	if (port_active(port) && !port->dev->software)
		add_field(lines, 2, "rate", port->rate_name);
	add_field(lines, 2, "phys_state", port_phys_name(port->phys_state));
	if (port->netdev)
		add_field(lines, 2, "netdev", port->netdev->name);
	list_each(gid, &port->gids)
		add_field(lines, 2, fmt("GID[%3d]", gid->index),
			  fmt("%s%s, %s", ip_is_v4(&gid->raw) ? "::ffff:" : "", ip_text(&gid->raw),
			      gid_type_name(gid->type)));
	if (unread(port->gid_table))
		add_field(lines, 2, "GID table", NULL);
}

strings devinfo_lines(const struct rdma_dev *dev)
{
	static const struct pci_dev no_function;
	const struct pci_dev *pci = dev->pci ? dev->pci : &no_function;
	strings lines = { 0 };

	add_field(&lines, 0, "hca_id", dev->name);
	add_field(&lines, 1, "transport", transport(dev->node_type));
	add_field(&lines, 1, "fw_ver", cell_text(dev->firmware));
	add_field(&lines, 1, "node_guid", cell_text(dev->node_guid));
	add_field(&lines, 1, "sys_image_guid", cell_text(dev->image_guid));
	/*
	 * Verbs reports the vendor's IEEE OUI, which sysfs lacks. These fields show PCI's values
	 * instead, hence the pci_ prefix.
	 */
	if (!dev->software) {
		add_field(&lines, 1, "pci_address", pci->bdf);
		add_field(&lines, 1, "pci_vendor_id",
			  known(pci->vendor) ? fmt("0x%04" PRIx64, pci->vendor.num) : NULL);
		add_field(&lines, 1, "vendor_part_id", cell_number(pci->device));
	}
	add_field(&lines, 1, "phys_port_cnt",
		  known(dev->port_list) ? fmt("%zu", dev->ports.len) : NULL);
	list_each(port, &dev->ports)
		add_port(&lines, port);
	return lines;
}
