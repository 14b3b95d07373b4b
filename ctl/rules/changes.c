// SPDX-License-Identifier: GPL-2.0
#include "rules/changes.h"

#include <inttypes.h>

#include "analysis/gds.h"
#include "rules/rule.h"

/* Whose facts are being compared. */
struct topic {
	struct differ *differ;
	const char *subject, *title;
};

void add_change(struct differ *differ, enum change_weight weight, const char *rule,
		const char *subject, const char *title, const char *what, const char *before,
		const char *after)
{
	struct change *change;

	if (text_is(before, after))
		return;
	change = pool_new(struct change);
	*change = (struct change){ weight, rule,   subject, title,
				   what,   before, after,   differ->comparison->changes.len };
	list_add(&differ->comparison->changes, change);
}

/* With a @rule it is a regression. */
static void note(const struct topic *topic, const char *rule, const char *what, const char *before,
		 const char *after)
{
	enum change_weight weight = rule ? CHANGE_REGRESSION : CHANGE_PLAIN;

	add_change(topic->differ, text_is(rule, RULE_UNREAD) ? CHANGE_UNREAD : weight, rule,
		   topic->subject, topic->title, what, before, after);
}

static const char *value_text(struct fact fact, const char *unit)
{
	if (!known(fact))
		return absent(fact) ? "none" : "unknown";
	return fact.text ? fact.text : fmt("%" PRId64 "%s", fact.num, unit);
}

/* One that decides nothing, and is only told when both sides were read. */
static void note_fact(const struct topic *topic, const char *what, struct fact before,
		      struct fact after)
{
	if (!unread(before) && !unread(after))
		note(topic, NULL, what, value_text(before, ""), value_text(after, ""));
}

/* One of which less is worse. */
static void note_amount(const struct topic *topic, const char *rule, const char *what,
			const char *unit, struct fact before, struct fact after)
{
	if (known(before) && unread(after))
		rule = RULE_UNREAD;
	else if (!known(before) || !known(after))
		return;
	else if (after.num >= before.num)
		rule = NULL;
	note(topic, rule, what, value_text(before, unit), value_text(after, unit));
}

/* A device that is not listed is lost only if the list is whole. */
static void note_gone(const struct topic *topic, const char *rule, const char *what,
		      struct fact list)
{
	note(topic, unread(list) ? RULE_UNREAD : rule, what, "present",
	     unread(list) ? "unknown" : "gone");
}

static struct topic function_topic(struct differ *differ, const struct pci_dev *dev)
{
	bool named = dev->label && !text_is(dev->label, dev->bdf);

	return (struct topic){ differ, dev->bdf,
			       named ? fmt("%s (%s)", dev->label, dev->bdf) : dev->bdf };
}

static void compare_system(struct differ *differ)
{
	const struct node *old = differ->before->node, *new = differ->after->node;
	const struct topic topic = { differ };

	note_fact(&topic, "host", old->system.hostname, new->system.hostname);
	note_fact(&topic, "kernel", old->system.release, new->system.release);
	note_fact(&topic, "distribution", old->system.os_name, new->system.os_name);
	note_fact(&topic, "NVIDIA driver", old->nvidia.version, new->nvidia.version);
	if (known(old->nvidia.open) && known(new->nvidia.open))
		note(&topic, NULL, "NVIDIA modules", old->nvidia.open.num ? "open" : "proprietary",
		     new->nvidia.open.num ? "open" : "proprietary");
	note_fact(&topic, "peer-memory API", old->peermem.exporter, new->peermem.exporter);
	note_fact(&topic, "NCCL", old->nccl.version, new->nccl.version);
	note_fact(&topic, "kernel's P2PDMA", old->kernel.p2pdma_built, new->kernel.p2pdma_built);
	note_fact(&topic, "nvidia-fs", old->storage.nvfs.version, new->storage.nvfs.version);
	note(&topic, NULL, "RDMA stack", old->kernel.core_is_ofed ? "OFED" : "the kernel's",
	     new->kernel.core_is_ofed ? "OFED" : "the kernel's");
	list_each(hook, &old->storage.nvfs.hooks)
		if (!strings_have(&new->storage.nvfs.hooks, hook))
			note_gone(&topic, "gpu.way-lost", fmt("nvidia-fs's hook in %s", hook),
				  new->storage.nvfs.hook_list);
}

/* The words of @cmdline that @other lacks. The image's name is told as the kernel. */
static const char *own_words(const char *cmdline, const char *other)
{
	strings words = text_split(cmdline, " "), others = text_split(other, " "), own = { 0 };

	list_each(word, &words)
		if (!strings_have(&others, word) && !text_starts(word, "BOOT_IMAGE="))
			list_add(&own, word);
	return own.len ? strings_join(&own, " ") : "none";
}

static void compare_cmdline(struct differ *differ)
{
	const char *old = differ->before->node->host.cmdline.text;
	const char *new = differ->after->node->host.cmdline.text;

	if (old && new)
		note(&(struct topic){ differ }, NULL, "kernel parameters", own_words(old, new),
		     own_words(new, old));
}

static bool is_direct(enum gds_route route)
{
	return route == GDS_NVFS || route == GDS_P2PDMA;
}

/* Mounts are matched by their paths, which redaction changes. */
static void compare_storage(struct differ *differ)
{
	const struct gds_question all = { 0 };
	const struct node *node = differ->after->node;
	const struct gds_plan *old = gds_predict(differ->before->node, &differ->before->routes,
						 &all);
	const struct gds_plan *new = gds_predict(node, &differ->after->routes, &all);

	list_each(was, &old->mounts) {
		const struct topic topic = { differ, was->mount->path, was->mount->path };
		const struct gds_mount *is = NULL;

		list_each(mount, &new->mounts)
			if (text_is(mount->mount->path, was->mount->path))
				is = mount;
		if (!is_direct(was->route))
			continue;
		if (!is)
			note_gone(&topic, "gpu.way-lost", "mount with GPUDirect Storage",
				  node->storage.mount_list);
		else if (is->route == GDS_UNKNOWN)
			note(&topic, RULE_UNREAD, "storage route", gds_route_name(was->route),
			     "unknown");
		else
			note(&topic, is_direct(is->route) ? NULL : "gpu.way-lost", "storage route",
			     gds_route_name(was->route), gds_route_name(is->route));
	}
}

static void compare_settings(struct differ *differ)
{
	const struct nccl_config *sides[] = { &differ->before->node->nccl,
					      &differ->after->node->nccl };
	strings names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sides); i++)
		list_each(setting, &sides[i]->settings)
			if (text_starts(setting->name, "NCCL_"))
				strings_add_once(&names, setting->name);
	list_each(name, &names) {
		const struct nccl_setting *old = nccl_get(sides[0], name),
					  *new = nccl_get(sides[1], name);

		note(&(struct topic){ differ }, NULL, name, old ? old->value : "unset",
		     new ? new->value : "unset");
	}
}

/* Each link is counted at its lower end: an end point, or a switch's upstream port. */
static bool ends_a_link(const struct pci_dev *dev)
{
	int depth = 0;

	for (const struct pci_dev *up = dev->parent; up; up = up->parent)
		depth++;
	return dev->role != ROLE_OTHER || depth % 2;
}

/* An idle GPU slows its link down, and so does the switch inside an AMD one. */
static bool speed_follows_load(const struct pci_dev *dev)
{
	return dev->role == ROLE_GPU || fact_is(dev->vendor, PCI_VENDOR_AMD_GPU);
}

static void compare_function(struct differ *differ, const struct pci_dev *old,
			     const struct pci_dev *new)
{
	const struct topic topic = function_topic(differ, new);

	if (ends_a_link(new)) {
		note_amount(&topic, "pcie.link-worse", "PCIe width", " lanes", old->config.width,
			    new->config.width);
		if (!speed_follows_load(new))
			note_amount(&topic, "pcie.link-worse", "PCIe speed", " MT/s",
				    old->config.speed_mts, new->config.speed_mts);
	}
	if (new->role == ROLE_OTHER)
		return;
	note(&topic, NULL, "PCI address", old->bdf, new->bdf);
	note_fact(&topic, "driver", old->driver, new->driver);
	note_fact(&topic, "NUMA node", old->numa_node, new->numa_node);
	note_fact(&topic, "IOMMU domain", old->iommu_type, new->iommu_type);
}

static void compare_p2p(struct differ *differ, const struct pci_dev *old, const struct pci_dev *new)
{
	const struct topic topic = function_topic(differ, new);

	list_each(peer, &old->peers) {
		const struct pci_dev *other = match_after(&differ->matches, peer->dev);
		enum p2pdma now = other ? pci_peer(new, other)->verdict : P2PDMA_UNKNOWN;
		const char *rule = now == P2PDMA_UNKNOWN ? RULE_UNREAD : "pcie.p2p-lost";

		if (!other || other->role == ROLE_OTHER || other->role == ROLE_GPU ||
		    (peer->verdict != P2PDMA_YES && now != P2PDMA_YES))
			continue;
		note(&topic, peer->verdict == P2PDMA_YES ? rule : NULL,
		     fmt("P2PDMA with %s", other->label), p2pdma_name(peer->verdict),
		     p2pdma_name(now));
	}
}

static bool has_rdma_device(const struct node *node, const struct pci_dev *function)
{
	list_each(dev, &node->rdma)
		if (dev->pci == function)
			return true;
	return false;
}

static void compare_functions(struct differ *differ)
{
	static const char *const kinds[] = { NULL, "GPU", "NIC", "drive" };
	const struct node *old = differ->before->node, *new = differ->after->node;

	list_each(dev, &old->pci) {
		const struct pci_dev *same = match_after(&differ->matches, dev);
		const struct topic topic = function_topic(differ, dev);

		if (same && same->on_path)
			compare_function(differ, dev, same);
		if (same && dev->role == ROLE_GPU)
			compare_p2p(differ, dev, same);
		if (!same && dev->role != ROLE_OTHER && !has_rdma_device(old, dev))
			note_gone(&topic, "pcie.device-lost", kinds[dev->role], new->pci_list);
	}
	list_each(dev, &new->pci) {
		const struct topic topic = function_topic(differ, dev);

		if (dev->role != ROLE_OTHER && !match_before(&differ->matches, dev) &&
		    !has_rdma_device(new, dev))
			note(&topic, NULL, kinds[dev->role], "absent", "present");
	}
}

static const char *addresses_text(const struct rdma_port *port)
{
	strings list = { 0 };

	list_each(gid, &port->gids)
		if (gid->type == GID_ROCE_V2 && !ip_is_link_local(&gid->raw))
			list_add(&list, fmt("%s at %d", ip_text(&gid->raw), gid->index));
	return list.len ? strings_join(&list, ", ") : "none";
}

static void compare_port(struct differ *differ, const struct rdma_port *old, bool anonymous)
{
	const struct rdma_port *new = match_after(&differ->matches, old);
	const struct rdma_dev *dev = match_after(&differ->matches, old->dev);
	const struct topic topic = { differ, new ? new->name : old->name,
				     new ? new->name : old->name };

	if (!new) {
		note_gone(&topic, "port.lost", "port", dev->port_list);
		return;
	}
	if (port_active(old) && !port_active(new))
		note(&topic, known(new->state) ? "port.lost" : RULE_UNREAD, "state", "active",
		     port_state_name(new->state));
	else if (known(old->state) && known(new->state))
		note(&topic, NULL, "state", port_state_name(old->state),
		     port_state_name(new->state));
	if (!port_active(old) || !port_active(new))
		return;
	note_amount(&topic, new->dev->software ? NULL : "port.rate-worse", "rate", " Mb/s",
		    old->rate_mbps, new->rate_mbps);
	note(&topic, NULL, "link layer", port_link_name(old), port_link_name(new));
	note_fact(&topic, "MTU", old->mtu_bytes, new->mtu_bytes);
	if (old->netdev && new->netdev)
		note(&topic, NULL, "interface", old->netdev->name, new->netdev->name);
	if (!anonymous && known(old->gid_table) && known(new->gid_table))
		note(&topic, NULL, "addresses", addresses_text(old), addresses_text(new));
}

static void compare_rdma(struct differ *differ, bool anonymous)
{
	const struct node *old = differ->before->node, *new = differ->after->node;

	list_each(dev, &old->rdma) {
		const struct rdma_dev *same = match_after(&differ->matches, dev);
		const struct pci_dev *pci = dev->pci ? match_after(&differ->matches, dev->pci) :
						       NULL;
		struct topic topic = { differ, pci ? pci->bdf : dev->name,
				       (same ? same : dev)->name };

		if (!same && !rdma_dev_folded(dev))
			note_gone(&topic, "port.lost", "RDMA device", new->rdma_list);
		if (!same)
			continue;
		note(&topic, NULL, "name", dev->name, same->name);
		note_fact(&topic, "firmware", dev->firmware, same->firmware);
		if (!anonymous)
			note_fact(&topic, "GUID", dev->node_guid, same->node_guid);
		list_each(port, &dev->ports)
			compare_port(differ, port, anonymous);
	}
	list_each(dev, &new->rdma)
		if (!rdma_dev_folded(dev) && !match_before(&differ->matches, dev))
			note(&(struct topic){ differ, dev->name, dev->name }, NULL, "RDMA device",
			     "absent", "present");
}

static void compare_way(const struct topic *topic, const char *what, struct way old, struct way new)
{
	static const char *const answers[] = { "unknown", "no", "yes" };
	const char *rule = new.usable == ANSWER_NO ? "gpu.way-lost" : RULE_UNREAD;

	/* That follows from a lost NIC, which is told as that. */
	if (old.usable == new.usable || new.obstacle == OBSTACLE_NO_NIC)
		return;
	note(topic, old.usable == ANSWER_YES ? rule : NULL, what, answers[old.usable],
	     old.usable == ANSWER_YES ? fmt("%s: %s", answers[new.usable], new.why) :
					answers[new.usable]);
}

static bool acs_unread(const struct route *route)
{
	pci_path bridges = pci_bridges_between(route->gpu->pci, rdma_position(route->port->dev));

	list_each(bridge, &bridges)
		if (unread(bridge->config.acs_ctrl))
			return true;
	return false;
}

/* Only for the same pair of devices, so that a lost NIC is not told twice. */
static void compare_path(const struct topic *topic, const struct route *old,
			 const struct route *new)
{
	struct differ *differ = topic->differ;
	pci_path was = redirecting_bridges(old, rdma_position(old->port->dev));
	pci_path is = redirecting_bridges(new, rdma_position(new->port->dev));

	if (old->distance != DISTANCE_UNKNOWN && new->distance != DISTANCE_UNKNOWN)
		note(topic, new->distance > old->distance ? "pcie.p2p-lost" : NULL,
		     fmt("path to %s", new->port->dev->name), distance_name(old->distance),
		     distance_name(new->distance));
	if (!acs_unread(old) && acs_unread(new))
		note(topic, RULE_UNREAD, "ACS on its path", "read", "unknown");
	else if (was.len && !is.len)
		note(topic, NULL, "ACS redirect on its path", "on", "off");
	if (!was.len && !acs_unread(old))
		list_each(bridge, &is)
			add_change(differ, CHANGE_REGRESSION, "pcie.acs-returned", bridge->bdf,
				   bridge->bdf, "ACS redirect", "off", "on");
	if (!iommu_in_the_way(differ->before->node, old) &&
	    !unread(rdma_position(old->port->dev)->iommu_type) &&
	    iommu_in_the_way(differ->after->node, new))
		add_change(differ, CHANGE_REGRESSION, "iommu.returned",
			   rdma_position(new->port->dev)->bdf, new->port->dev->name,
			   "IOMMU translation", "off", "on");
}

static const struct route *route_after(const struct differ *differ, const struct route *old)
{
	list_each(route, &differ->after->routes)
		if (route->gpu == match_after(&differ->matches, old->gpu))
			return route;
	return NULL;
}

static void compare_routes(struct differ *differ, bool anonymous)
{
	list_each(old, &differ->before->routes) {
		const struct route *new = route_after(differ, old);
		struct topic topic;

		if (!new)
			continue;
		topic = function_topic(differ, new->gpu->pci);
		if (!anonymous)
			note_fact(&topic, "UUID", old->gpu->uuid, new->gpu->uuid);
		note_fact(&topic, "BAR1 bytes", old->gpu->bar1_bytes, new->gpu->bar1_bytes);
		compare_way(&topic, "peermem", old->peermem, new->peermem);
		compare_way(&topic, "dma-buf", old->dmabuf, new->dmabuf);
		if (!old->port || !new->port)
			continue;
		if (match_after(&differ->matches, old->port) != new->port)
			note(&topic, NULL, "nearest port", old->port->name, new->port->name);
		else if (route_in_use(old) && route_in_use(new) && rdma_position(old->port->dev) &&
			 rdma_position(new->port->dev))
			compare_path(&topic, old, new);
	}
}

/* Soft-RoCE's speed is the CPU's, and varies by a factor of two from run to run. */
static void compare_speed(const struct topic *topic, const struct result *old,
			  const struct result *new)
{
	const struct tolerances *allowed = topic->differ->tolerances;
	const char *rule = new->port->dev->software ? NULL : "xfer.worse";
	double bandwidth = 0, latency = 0;

	if (old->bandwidth_gbps > 0 && new->bandwidth_gbps > 0)
		bandwidth = 100 * (1 - new->bandwidth_gbps / old->bandwidth_gbps);
	if (old->latency_us > 0 && new->latency_us > 0)
		latency = 100 * (new->latency_us / old->latency_us - 1);
	if ((old->bandwidth_gbps > 0 && new->bandwidth_gbps <= 0) ||
	    (old->latency_us > 0 && new->latency_us <= 0))
		note(topic, RULE_UNREAD, "speed", "measured", "not measured");
	if (MAX(bandwidth, -bandwidth) > (double)allowed->bandwidth_percent)
		note(topic, bandwidth > 0 ? rule : NULL, "bandwidth",
		     fmt("%.4g Gb/s", old->bandwidth_gbps), fmt("%.4g Gb/s", new->bandwidth_gbps));
	if (MAX(latency, -latency) > (double)allowed->latency_percent)
		note(topic, latency > 0 ? rule : NULL, "latency", fmt("%.4g us", old->latency_us),
		     fmt("%.4g us", new->latency_us));
}

static void compare_result(struct differ *differ, const struct result *old,
			   const struct result *new)
{
	const struct topic topic = {
		differ, new->route ? new->route->gpu->pci->bdf : new->port->name,
		fmt("%s%s%s, %s memory", new->route ? new->route->gpu->pci->label : "",
		    new->route ? " via " : "", new->port->name, memory_name(new->memory))
	};
	bool lost = new->outcome == OUTCOME_FAIL || result_refused(new);

	if (old->outcome == OUTCOME_PASS && new->outcome == OUTCOME_PASS)
		compare_speed(&topic, old, new);
	else if (old->outcome == OUTCOME_PASS)
		note(&topic, lost ? "xfer.worse" : RULE_UNREAD, op_name(new->op), "pass",
		     fmt("%s: %s", outcome_name(new->outcome), new->reason));
	else
		note(&topic, NULL, op_name(new->op), outcome_name(old->outcome),
		     outcome_name(new->outcome));
}

static const struct result *result_after(const struct differ *differ, const struct result *old)
{
	list_each(new, &differ->after->results)
		if (new->port == match_after(&differ->matches, old->port) &&
		    new->memory == old->memory &&new->op == old->op &&new->route ==
			    (old->route ? route_after(differ, old->route) : NULL))
			return new;
	return NULL;
}

/* A path whose port or GPU is lost is told as that. */
static void compare_results(struct differ *differ)
{
	list_each(old, &differ->before->results) {
		const struct rdma_port *port = match_after(&differ->matches, old->port);
		const struct result *new = result_after(differ, old);

		if (new)
			compare_result(differ, old, new);
		else if (old->outcome == OUTCOME_PASS && old->op == OP_WRITE && port &&
			 port_active(port) && (!old->route || route_after(differ, old->route)))
			note(&(struct topic){ differ, port->name, port->name }, RULE_UNREAD,
			     fmt("transfers in %s memory", memory_name(old->memory)), "pass",
			     "not run");
	}
}

void list_changes(struct differ *differ)
{
	const struct snapshot *old = differ->before->snapshot, *new = differ->after->snapshot;
	bool anonymous = (old && old->redacted) || (new &&new->redacted);

	differ->matches = match_nodes(differ->before->node, differ->after->node, anonymous);
	compare_system(differ);
	compare_functions(differ);
	compare_rdma(differ, anonymous);
	compare_routes(differ, anonymous);
	compare_settings(differ);
	if (!anonymous) {
		compare_cmdline(differ);
		compare_storage(differ);
	}
	compare_results(differ);
}
