// SPDX-License-Identifier: GPL-2.0
/* NCCL settings that keep a job off RDMA, or send it to the wrong ports. */
#include "analysis/nccl.h"
#include "analysis/ceiling.h"
#include "rules/rule.h"

struct finding *report_setting(struct inquiry *q, enum severity severity, const char *subject,
			       const struct nccl_setting *setting)
{
	struct finding *f = report(q, severity, subject || !setting ? subject : setting->name);

	if (setting && text_is(setting->file, "/etc/nccl.conf"))
		f->scope = userspace_scope(q->node);
	return f;
}

void fix_remove_setting(const struct inquiry *q, struct finding *f,
			const struct nccl_setting *setting)
{
	const struct process *process = &q->node->process;

	if (!setting->file) {
		f->advice = "Take it out of the job's script, image or profile:";
		finding_command(f, "unset %s", text_shell(setting->name));
		return;
	}
	f->advice = process->own_root || node_in_container(q->node) ?
			    "Comment the line out in the image. For this container alone:" :
			    "Comment the line out, which lasts:";
	finding_command(f, "sed -i '%ds/^/# /' %s", setting->line,
			text_shell(process->own_root ?
					   fmt("%s/root%s", process->dir, setting->file) :
					   setting->file));
}

static bool has_hardware_port(const struct inquiry *q)
{
	list_each(port, &q->node->ports)
		if (port_active(port) && known(port->link_layer) && !port->dev->software &&
		    rdma_reachable(port->dev))
			return true;
	return false;
}

static bool takes_no_port(const struct inquiry *q, const struct nccl_setting *hca)
{
	struct nccl_list list = nccl_list_parse(hca->value);

	list_each(port, &q->node->ports)
		if (port_active(port) && rdma_reachable(port->dev) &&
		    nccl_list_takes(&list, port->dev->name, port->number))
			return false;
	return has_hardware_port(q);
}

const char *nccl_fatal_effect(const struct inquiry *q, const struct nccl_setting *setting)
{
	if (setting == q->nccl->ports_basis.setting)
		return takes_no_port(q, setting) ? "takes no active port, so NCCL cannot use RDMA" :
						   NULL;
	if (setting == nccl_get(&q->node->nccl, "NCCL_SOCKET_IFNAME") &&
	    nccl_lacks_interface(q->node, setting->value))
		return "matches no interface, so NCCL will not start";
	if (setting == q->nccl->transport_basis.setting && q->nccl->transport == TRANSPORT_NONE)
		return "keeps NCCL from starting";
	return NULL;
}

/* The plugins built on NCCL's own IB code obey NCCL_IB_DISABLE; others need not. */
static void check_plugin_disabled(struct inquiry *q)
{
	const struct nccl_config *config = &q->node->nccl;
	const struct nccl_setting *setting = nccl_get(config, "NCCL_IB_DISABLE");
	struct finding *f;

	if (q->nccl->transport != TRANSPORT_UNKNOWN || !known(config->plugin) ||
	    config->unread_file || !nccl_number(config, "NCCL_IB_DISABLE", 0) ||
	    !has_hardware_port(q))
		return;
	f = report_setting(q, SEV_WARN, NULL, setting);
	finding_evidence(f, "%s: IB and RoCE are switched off, unless the plugin %s ignores that",
			 nccl_setting_text(setting), config->plugin.text);
	fix_remove_setting(q, f, setting);
}

static void check_transport(struct inquiry *q)
{
	const struct nccl_plan *plan = q->nccl;
	const struct nccl_setting *setting = plan->transport_basis.setting;
	struct finding *f;

	if (q->node->nccl.unread_file)
		report_unread(q, q->node->nccl.unread_file, "an nccl.conf",
			      q->node->nccl.unread_why);
	if (unread(q->node->process.environment))
		report_unread(q, fmt("%s/environ", q->node->process.dir), "the environment",
			      q->node->process.environment);
	check_plugin_disabled(q);
	if (!setting || setting == plan->ports_basis.setting ||
	    nccl_line_mistake(q->node, setting) || !has_hardware_port(q) ||
	    (plan->transport != TRANSPORT_SOCKET && plan->transport != TRANSPORT_NONE))
		return;
	f = report_setting(q, plan->transport == TRANSPORT_NONE ? SEV_FAIL : SEV_WARN, NULL,
			   setting);
	finding_evidence(f, "%s: %s", nccl_setting_text(setting), plan->transport_basis.why);
	fix_remove_setting(q, f, setting);
}

static bool is_taken(const struct nccl_plan *plan, const struct rdma_port *port)
{
	list_each(chosen, &plan->ports)
		if (chosen->port == port)
			return true;
	return false;
}

/* mlx5_1 is a device, and as a prefix also takes mlx5_10, which the list does not name. */
static const char *swept_in_by(const struct node *node, const struct nccl_list *list,
			       const struct rdma_port *port)
{
	struct nccl_list exact = { .exact = true, .entries = list->entries };

	list_each(entry, &list->entries)
		if (node_rdma(node, text_copy(entry, strcspn(entry, ":"))) &&
		    !nccl_list_takes(&exact, port->dev->name, port->number) &&
		    nccl_entry_matches(list, entry, port->dev->name, port->number))
			return entry;
	return NULL;
}

/* A site's file is for every job. One job's list may be meant for a few GPUs, unless it has a typo.
 */
static const char *starved_gpu(const struct inquiry *q, const struct nccl_list *list,
			       const struct rdma_port *port)
{
	bool suspect = q->nccl->ports_basis.setting->file;

	list_each(entry, &list->entries) {
		bool found = false;

		list_each(other, &q->node->ports)
			found |= nccl_entry_matches(list, entry, other->dev->name, -1);
		suspect |= !found && !list->excludes;
	}
	if (!suspect || !port_near_gpu(q->routes, port) ||
	    nccl_list_takes(list, port->dev->name, port->number) ||
	    !(fact_is(port->link_layer, LINK_INFINIBAND) || port_has_address(port)))
		return NULL;
	list_each(gpu, &q->nccl->gpus)
		if (gpu->route->port == port && gpu->tries_gpudirect == ANSWER_NO &&
		    !gpu->switched_off && q->nccl->transport == TRANSPORT_IB)
			return fmt("%s is left out, so %s gets no GPUDirect", port->name,
				   gpu->route->gpu->pci->label);
	return NULL;
}

static const char *selection_problem(const struct inquiry *q, const struct nccl_list *list,
				     const struct rdma_port *port)
{
	const char *entry = swept_in_by(q->node, list, port);
	bool taken = is_taken(q->nccl, port);

	if (entry)
		return fmt("\"%s\" is a prefix, and %s %s too", entry,
			   list->excludes ? "drops" : "takes", port->dev->name);
	if (taken && port->gids.len && fact_is(port->link_layer, LINK_ETHERNET) &&
	    !port_has_address(port) && !port_on_fabric(q->node, q->routes, port))
		return fmt("%s has only a self-assigned address", port->name);
	list_each(chosen, &q->nccl->ports) {
		if (taken && chosen->port->link_layer.num != port->link_layer.num &&
		    fact_is(port->link_layer, LINK_ETHERNET))
			return fmt("%s is RoCE, and %s InfiniBand", port->name, chosen->port->name);
		if (taken && !port_on_fabric(q->node, q->routes, port) &&
		    port_on_fabric(q->node, q->routes, chosen->port))
			return fmt("%s is slower than the rest and near no GPU, like a management "
				   "port",
				   port->name);
		if (!taken && port_has_address(port) && !rdma_dev_folded(port->dev) &&
		    ports_share_cable(port, chosen->port))
			return fmt("%s is left out, and is the other half of %s", port->name,
				   chosen->port->name);
	}
	return starved_gpu(q, list, port);
}

static void check_hca(struct inquiry *q)
{
	const struct nccl_setting *hca = q->nccl->ports_basis.setting;
	struct nccl_list list = nccl_list_parse(hca ? hca->value : "");
	const char *better = hca ? nccl_suggest_hca(q->node, q->routes) : NULL;
	struct finding *f = NULL;

	if (!hca || !has_hardware_port(q) || nccl_line_mistake(q->node, hca))
		return;
	if (takes_no_port(q, hca)) {
		f = report_setting(q, SEV_FAIL, NULL, hca);
		finding_evidence(f, "%s %s", nccl_setting_text(hca), nccl_fatal_effect(q, hca));
	}
	list_each(port, &q->node->ports) {
		const char *problem = q->nccl->ports.len && port_active(port) ?
					      selection_problem(q, &list, port) :
					      NULL;

		if (!problem)
			continue;
		f = report_setting(q, SEV_WARN, port->name, hca);
		finding_evidence(f, "%s", nccl_setting_text(hca));
		finding_evidence(f, "%s", problem);
	}
	if (f && better) {
		f->advice = fmt("Put this in its place, in %s. The second \"=\" makes the names "
				"exact:",
				nccl_origin(hca));
		finding_command(f, "NCCL_IB_HCA=%s", better);
	}
}

static void advise_gid(struct inquiry *q, struct finding *f, const struct nccl_port *chosen,
		       const struct gid *best)
{
	if (nccl_version(&q->node->nccl) < NCCL_VERSION(2, 21, 0))
		f->advice = fmt("Set NCCL_IB_GID_INDEX=%d, or move to NCCL 2.21, which chooses for "
				"each port.",
				best->index);
	else if (chosen->gid_basis.setting)
		fix_remove_setting(q, f, chosen->gid_basis.setting);
	else
		f->advice = ip_is_v4(&best->raw) ? "Check NCCL_IB_ADDR_FAMILY, NCCL_IB_ADDR_RANGE "
						   "and NCCL_IB_ROCE_VERSION_NUM." :
						   "The port has only an IPv6 address: set "
						   "NCCL_IB_ADDR_FAMILY=AF_INET6.";
}

static void check_gid(struct inquiry *q)
{
	if (q->nccl->transport == TRANSPORT_SOCKET || q->nccl->transport == TRANSPORT_NONE)
		return;
	list_each(chosen, &q->nccl->ports) {
		const struct gid *gid = chosen->gid, *best = port_best_gid(chosen->port);
		const struct nccl_setting *setting = chosen->gid_basis.setting;
		struct finding *f;

		/* A port without an address has its own finding. */
		if (chosen->gid_index < 0 || !port_has_address(chosen->port) || !best ||
		    (setting && nccl_line_mistake(q->node, setting)) ||
		    (gid && !ip_is_link_local(&gid->raw) &&
		     (gid->type != GID_ROCE_V1 || best->type == GID_ROCE_V1)))
			continue;
		f = report_setting(q, gid ? SEV_WARN : SEV_FAIL, chosen->port->name, setting);
		finding_evidence(f, "%s: index %d is %s (%s); its RoCE v2 address %s is at %d",
				 chosen->port->name, (int)chosen->gid_index,
				 !gid			  ? "empty" :
				 gid->type == GID_ROCE_V1 ? "RoCE v1, which no router passes" :
							    "link-local",
				 setting ? nccl_setting_text(setting) : chosen->gid_basis.why,
				 ip_text(&best->raw), best->index);
		advise_gid(q, f, chosen, best);
	}
}

static void check_gpudirect_off(struct inquiry *q)
{
	list_each(gpu, &q->nccl->gpus) {
		const struct nccl_setting *setting = gpu->basis.setting;
		struct finding *f;

		if (!gpu->switched_off || (setting && nccl_line_mistake(q->node, setting)))
			continue;
		f = report_setting(q, SEV_WARN, gpu->route->gpu->pci->bdf, setting);
		finding_evidence(f, "%s: %s",
				 setting ? nccl_setting_text(setting) :
					   fmt("NCCL %s", q->node->nccl.version.text),
				 gpu->basis.why);
		if (setting)
			fix_remove_setting(q, f, setting);
		else
			f->advice = "Move to NCCL 2.23 or later.";
	}
}

static void check_files(struct inquiry *q)
{
	const struct nccl_config *config = &q->node->nccl;
	const struct nccl_setting *graph = nccl_get(config, "NCCL_GRAPH_FILE"),
				  *topo = nccl_get(config, "NCCL_TOPO_FILE");
	struct finding *f;

	if (graph) {
		f = report_setting(q, SEV_WARN, NULL, graph);
		finding_evidence(f,
				 "%s fixes the rings, and fails for a job on any other set of GPUs",
				 nccl_setting_text(graph));
		fix_remove_setting(q, f, graph);
	}
	if (!config->topo_path || known(config->topo) || (topo && nccl_line_mistake(q->node, topo)))
		return;
	f = report_setting(q, SEV_WARN, config->topo_path, topo);
	finding_evidence(f, "%s: %s", topo ? nccl_setting_text(topo) : config->topo_path,
			 fact_why(config->topo));
	if (!graph)
		f->advice = "Put the topology file there, in a container too, or remove the "
			    "setting.";
}

static void check_interface(struct inquiry *q)
{
	const struct nccl_setting *setting = nccl_get(&q->node->nccl, "NCCL_SOCKET_IFNAME");
	struct finding *f;

	if (!setting || !nccl_lacks_interface(q->node, setting->value) ||
	    nccl_line_mistake(q->node, setting))
		return;
	f = report_setting(q, SEV_FAIL, NULL, setting);
	finding_evidence(f, "%s matches none of: %s", nccl_setting_text(setting),
			 strings_brief(&q->node->interfaces, 8));
	fix_remove_setting(q, f, setting);
}

const struct rule nccl_rules[] = {
	{
		.id = "nccl.transport",
		.summary = "a setting keeps NCCL off RDMA on a node that has it",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_RDMA,
		.check = check_transport,
		.method = "NCCL_IB_DISABLE and NCCL_NET, from the environment and the nccl.conf "
			  "files, read as this NCCL reads them.",
		.ignorable = "When sockets are wanted, as for a comparison.",
	},
	{
		.id = "nccl.hca",
		.summary = "NCCL_IB_HCA does not select the fabric's ports",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_RDMA,
		.check = check_hca,
		.method = "The list is matched against the active ports as NCCL does, where a name "
			  "is a prefix unless the list starts with \"=\".",
		.ignorable = "When the selection is deliberate and all its ports reach the other "
			     "nodes.",
	},
	{
		.id = "nccl.gid",
		.summary = "NCCL will use a GID that is empty, or cannot be routed",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_RDMA,
		.check = check_gid,
		.method = "The pinned index, or NCCL's own choice, is looked up in each port's GID "
			  "table.",
		.ignorable = "For RoCE v1 or a link-local GID, when all nodes are on one Ethernet "
			     "segment. Never for an empty slot.",
	},
	{
		.id = "nccl.gpudirect-off",
		.summary = "NCCL will not try GPUDirect where it could",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_GPUDIRECT,
		.check = check_gpudirect_off,
		.method = "NCCL's conditions are followed for each GPU: the GDR level, and whether "
			  "this version finds peermem or dma-buf.",
		.ignorable = "When it was switched off on purpose, to get round a fault.",
	},
	{
		.id = "nccl.fixed-file",
		.summary = "NCCL is given a graph file, or a topology file that it cannot use",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_RDMA,
		.check = check_files,
		.method = "NCCL_GRAPH_FILE is set, or the topology file is missing or is not "
			  "well-formed XML.",
		.ignorable = "When every job uses all the GPUs that the graph file was made for.",
	},
	{
		.id = "nccl.interface",
		.summary = "NCCL_SOCKET_IFNAME matches no interface, so NCCL will not start",
		.scope = SCOPE_PROCESS,
		.bearing = BEARS_RDMA,
		.check = check_interface,
		.method = "The list is matched against /sys/class/net.",
		.ignorable = "When jobs run in containers that have such an interface.",
	},
	{ 0 },
};
