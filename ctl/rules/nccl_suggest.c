// SPDX-License-Identifier: GPL-2.0
#include "rules/nccl_suggest.h"

#include "analysis/nccl.h"
#include "model/secrets.h"
#include "rules/rule.h"

/* Starts each comment that the next run writes anew. */
#define OURS "# gdrctl: "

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
		list_add(&names, fmt("%s:%d", port->dev->name, port->number));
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
		list_add(lines,
			 only_v6 ? "NCCL_IB_ADDR_FAMILY=AF_INET6" :
				   OURS
				 "NCCL_IB_GID_INDEX is unset, since NCCL finds each port's own.");
	else if (indices.len == 1)
		list_add(lines, fmt("NCCL_IB_GID_INDEX=%s", indices.at[0]));
	else if (indices.len)
		list_add(lines, OURS
			 "The ports need different GID indices, which takes NCCL 2.21 or later.");
}

static strings own_lines(const struct node *node, const routes *gpus)
{
	rdma_ports ports = fabric_ports(node, gpus);
	const char *hca = nccl_suggest_hca(node, gpus);
	strings lines = { 0 };

	list_add(&lines,
		 OURS "From gdrctl nccl --suggest. Its -o FILE saves this, and keeps a backup.");
	list_add(&lines, hca ? fmt("NCCL_IB_HCA=%s", text_safe(hca)) :
			       OURS "This node has no active RDMA port with an address.");
	list_each(port, &node->ports)
		if (port_on_fabric(node, gpus, port) && fact_is(port->link_layer, LINK_ETHERNET) &&
		    !port_has_address(port))
			list_add(&lines, fmt(OURS "%s is left out: it has no address. Give it one, "
						  "and run this again.",
					     text_safe(port->name)));
	suggest_gid(node, &ports, &lines);
	return lines;
}

/* The line that NCCL obeys, or else the first that was meant to set it. */
static bool is_first(const nccl_settings *all, const struct nccl_setting *setting, const char *name)
{
	const struct nccl_setting *first = NULL;

	list_each(other, all) {
		if (other->file && text_is(other->name, name))
			return other == setting;
		if (other->file && !first && text_has(other->name, name) &&
		    text_is(nccl_intended_name(other->name), name))
			first = other;
	}
	return first == setting;
}

static const char *reason_to_drop(const struct node *node, const struct nccl_setting *mended)
{
	static const char derived[] =
		"NCCL_IB_HCA NCCL_IB_GID_INDEX NCCL_IB_DISABLE NCCL_NET NCCL_IB_ADDR_FAMILY "
		"NCCL_GRAPH_FILE NCCL_DMABUF_ENABLE NCCL_NET_GDR_LEVEL";
	const struct nccl_setting *topology = nccl_get(&node->nccl, "NCCL_TOPO_FILE");
	const char *name = mended->name, *value = mended->value;

	if (text_matches(name, derived))
		return "it is set above or left to NCCL";
	if (text_is(name, "NCCL_SOCKET_IFNAME") && nccl_lacks_interface(node, value))
		return "it matches no interface";
	if (topology && text_is(name, topology->name) && text_is(value, topology->value) &&
	    !known(node->nccl.topo))
		return "that file cannot be used";
	if (text_is(name, "NCCL_IB_PCI_RELAXED_ORDERING") && text_is(value, "0"))
		return "it slows GPUDirect down";
	return nccl_spelling_mistake(mended);
}

/* Adds @line, which holds @setting: as it is, mended, or as a comment. */
static void add_setting(const struct node *node, const nccl_settings *all,
			const struct nccl_setting *setting, const char *line, strings *lines)
{
	const struct nccl_setting mended = { nccl_intended_name(setting->name),
					     text_trim(setting->value), setting->file };
	const char *why;

	if (!mended.name || strncasecmp(mended.name, "NCCL_", 5) != 0) {
		list_add(lines, line);
		return;
	}
	why = reason_to_drop(node, &mended);
	if (!why && !is_first(all, setting, mended.name))
		why = "another line sets it";
	if (why) {
		list_add(lines, fmt("# Not kept, because %s:", why));
		list_add(lines, fmt("# %s", line));
	} else if (nccl_spelling_mistake(setting)) {
		list_add(lines, fmt("# Mended, because %s:", nccl_spelling_mistake(setting)));
		list_add(lines, fmt("%s=%s", mended.name, mended.value));
	} else {
		list_add(lines, line);
	}
}

static void add_file(const struct node *node, const struct nccl_file *file, strings *lines)
{
	const strings own = *lines;
	const char *text = file->text;
	size_t next = 0;

	for (int number = 1; *text; number++) {
		const char *line = text_copy(text, strcspn(text, "\n"));
		const struct nccl_setting *setting = NULL;

		text += strlen(line) + !!text[strlen(line)];
		if (next < file->settings.len && file->settings.at[next]->line == number)
			setting = file->settings.at[next++];
		if (text_starts(line, OURS) || strings_have(&own, line))
			continue;
		if (setting)
			add_setting(node, &file->settings, setting, line, lines);
		else
			list_add(lines, line);
	}
}

static void mention_other_file(const struct node *node, const char *path, strings *lines)
{
	list_each(setting, &node->nccl.settings)
		if (setting->file && !text_is(setting->file, path) &&
		    nccl_intended_name(setting->name))
			list_add(lines,
				 fmt(OURS "%s also sets %s.", text_safe(nccl_origin(setting)),
				     nccl_intended_name(setting->name)));
}

static void add_saved_settings(const struct node *node, strings *lines)
{
	list_each(setting, &node->nccl.settings) {
		if (!setting->file)
			continue;
		if (text_has(setting->value, HIDDEN))
			list_add(lines, fmt(OURS "Copy %s from %s; a snapshot lacks its value.",
					    nccl_intended_name(setting->name) ?
						    nccl_intended_name(setting->name) :
						    "the line",
					    text_safe(nccl_origin(setting))));
		else
			add_setting(node, &node->nccl.settings, setting,
				    fmt("%s=%s", setting->name, setting->value), lines);
	}
}

strings nccl_suggest(const struct node *node, const routes *gpus, const struct nccl_file *file)
{
	strings lines = own_lines(node, gpus);

	if (file) {
		mention_other_file(node, file->path, &lines);
		add_file(node, file, &lines);
	} else {
		add_saved_settings(node, &lines);
	}
	return lines;
}
