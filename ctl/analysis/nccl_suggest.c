// SPDX-License-Identifier: GPL-2.0
/* An nccl.conf for this node. It sets only what NCCL would not get right by itself. */
#include "analysis/nccl.h"
#include "analysis/routes.h"

static rdma_ports fabric_ports(const struct node *node, const routes *gpus)
{
	rdma_ports found = { 0 };

	list_each(port, &node->ports)
		if (port_on_fabric(node, gpus, port) &&
		    (fact_is(port->link_layer, LINK_INFINIBAND) || port_has_address(port)))
			list_add(&found, port);
	return found;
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
	bool only_v6 = false;

	list_each(port, ports) {
		const struct gid *gid = fact_is(port->link_layer, LINK_ETHERNET) ?
						port_best_gid(port) :
						NULL;

		if (gid)
			strings_add_once(&indices, fmt("%d", gid->index));
		only_v6 |= gid && !ip_is_v4(&gid->raw);
	}
	if (indices.len && nccl_version(&node->nccl) >= NCCL_VERSION(2, 21, 0))
		list_add(lines, only_v6 ? "NCCL_IB_ADDR_FAMILY=AF_INET6" :
					  "# No NCCL_IB_GID_INDEX: NCCL finds each port's own, and "
					  "indices move.");
	else if (indices.len == 1)
		list_add(lines, fmt("NCCL_IB_GID_INDEX=%s", indices.at[0]));
	else if (indices.len)
		list_add(lines, "# The ports need different GID indices, which takes NCCL 2.21 or "
				"later.");
}

/* What a site chose for its fabric cannot be derived from the node. */
static void keep_site_settings(const struct nccl_config *config, strings *lines)
{
	strings replaced = text_split("NCCL_IB_HCA NCCL_IB_GID_INDEX NCCL_IB_DISABLE NCCL_NET "
				      "NCCL_IB_ADDR_FAMILY "
				      "NCCL_GRAPH_FILE NCCL_DMABUF_ENABLE NCCL_NET_GDR_LEVEL",
				      " ");

	list_each(setting, &config->settings) {
		const char *value = text_trim(setting->value);

		if (!setting->file || !text_starts(setting->name, "NCCL_") ||
		    strpbrk(setting->name, " \t") || strings_have(&replaced, setting->name))
			continue;
		list_add(&replaced, setting->name);
		list_add(lines, fmt("# Kept from %s.", text_safe(nccl_origin(setting))));
		list_add(lines, fmt("%s%s=%s",
				    strpbrk(value, "\"'#{") || text_is(value, "true") ? "# Check "
											"this: " :
											"",
				    text_safe(setting->name), text_safe(value)));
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
	suggest_gid(node, &ports, &lines);
	keep_site_settings(&node->nccl, &lines);
	return lines;
}
