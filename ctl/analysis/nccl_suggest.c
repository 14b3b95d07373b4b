// SPDX-License-Identifier: GPL-2.0
/* An nccl.conf for this node. It sets only what NCCL would not get right by itself. */
#include "analysis/nccl.h"
#include "analysis/routes.h"

/* One job cannot mix InfiniBand and RoCE, so these are of the kind that has more. */
static rdma_ports fabric_ports(const struct node *node, const routes *gpus)
{
	rdma_ports infiniband = { 0 }, roce = { 0 };

	list_each(port, &node->ports) {
		if (!port_on_fabric(node, gpus, port))
			continue;
		if (fact_is(port->link_layer, LINK_INFINIBAND))
			list_add(&infiniband, port);
		else if (port_has_address(port))
			list_add(&roce, port);
	}
	return roce.len > infiniband.len ? roce : infiniband;
}

const char *nccl_suggest_hca(const struct node *node, const routes *gpus)
{
	rdma_ports ports = fabric_ports(node, gpus);
	strings names = { 0 };

	list_each(port, &ports)
		list_add(&names, fmt("%s:%d", text_safe(port->dev->name), port->number));
	return names.len ? fmt("=%s", strings_join(&names, ",")) : NULL;
}

static void suggest_gid(const struct node *node, const rdma_ports *ports, strings *lines)
{
	strings indices = { 0 };
	bool only_v6 = true;

	list_each(port, ports) {
		const struct gid *gid = fact_is(port->link_layer, LINK_ETHERNET) ?
						port_best_gid(port) :
						NULL;

		if (gid)
			strings_add_once(&indices, fmt("%d", gid->index));
		only_v6 &= !gid || !ip_is_v4(&gid->raw);
	}
	if (indices.len && nccl_version(&node->nccl) >= NCCL_VERSION(2, 21, 0))
		list_add(lines, only_v6 ? "NCCL_IB_ADDR_FAMILY=AF_INET6" :
					  "# No NCCL_IB_GID_INDEX: NCCL finds each port's own, and "
					  "indices move.");
	else if (indices.len == 1)
		list_add(lines, fmt("NCCL_IB_GID_INDEX=%s", indices.at[0]));
	else if (indices.len)
		list_add(lines,
			 "# The ports need different GID indices, which takes NCCL 2.21 or later.");
}

static const char *reason_to_drop(const struct node *node, const struct nccl_setting *setting,
				  const char *name, const char *value)
{
	static const char derived[] =
		" NCCL_IB_HCA NCCL_IB_GID_INDEX NCCL_IB_DISABLE NCCL_NET NCCL_IB_ADDR_FAMILY "
		"NCCL_GRAPH_FILE NCCL_DMABUF_ENABLE NCCL_NET_GDR_LEVEL ";

	if (text_has(derived, fmt(" %s ", name)))
		return "it is set above or left to NCCL";
	if (text_is(name, "NCCL_SOCKET_IFNAME") && nccl_lacks_interface(node, value))
		return "it matches no interface";
	if (setting == nccl_get(&node->nccl, "NCCL_TOPO_FILE") && !known(node->nccl.topo))
		return "that file cannot be used";
	if (text_is(name, "NCCL_IB_PCI_RELAXED_ORDERING") && text_is(value, "0"))
		return "it slows GPUDirect down";
	if (strpbrk(value, "\"'#{$") || text_is(value, "true"))
		return "NCCL takes a value literally";
	return NULL;
}

/* The name that a line's author meant, without blanks, a byte-order mark or "export". */
static const char *intended_name(const struct nccl_setting *setting)
{
	strings words = text_split(setting->name, " \t\xef\xbb\xbf");

	if (words.len == 2 && text_is(words.at[0], "export"))
		return words.at[1];
	return words.len == 1 ? words.at[0] : "";
}

/* What a site chose for its fabric cannot be derived from the node. */
static void keep_site_settings(const struct node *node, strings *lines)
{
	strings seen = { 0 };

	list_each(setting, &node->nccl.settings) {
		const char *value = text_trim(setting->value), *why, *origin;
		const char *name = intended_name(setting);

		if (!setting->file || strncasecmp(name, "NCCL_", 5) != 0 ||
		    strings_have(&seen, name))
			continue;
		list_add(&seen, name);
		origin = text_safe(nccl_origin(setting));
		why = text_starts(name, "NCCL_") ? reason_to_drop(node, setting, name, value) :
						   "names are in upper case";
		list_add(lines, why ? fmt("# Not kept from %s: %s.", origin, why) :
				      fmt("# Kept from %s.", origin));
		list_add(lines, fmt("%s%s=%s", why ? "# " : "", text_safe(name), text_safe(value)));
	}
}

strings nccl_suggest(const struct node *node, const routes *gpus)
{
	rdma_ports ports = fabric_ports(node, gpus);
	const char *hca = nccl_suggest_hca(node, gpus);
	strings lines = { 0 };

	list_add(&lines, "# For /etc/nccl.conf. The environment and ~/.nccl.conf override it.");
	list_add(&lines, hca ? fmt("NCCL_IB_HCA=%s", hca) :
			       "# This node has no active RDMA port with an address.");
	list_each(port, &node->ports)
		if (port_on_fabric(node, gpus, port) && fact_is(port->link_layer, LINK_ETHERNET) &&
		    !port_has_address(port))
			list_add(&lines, fmt("# %s is left out: it has no address. Give it one, "
					     "and run this again.",
					     text_safe(port->name)));
	suggest_gid(node, &ports, &lines);
	keep_site_settings(node, &lines);
	return lines;
}
