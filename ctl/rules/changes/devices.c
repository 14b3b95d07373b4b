// SPDX-License-Identifier: GPL-2.0
/* How PCI functions, ports and the GPUs' routes differ from what they were. */
#include "rules/changes/changes.h"
#include "rules/rule.h"

/* One of which less is worse. */
static void note_amount(const struct topic *topic, const char *rule, const char *what,
			const char *(*text)(int64_t), struct fact before, struct fact after)
{
	if (known(before) && unread(after))
		rule = RULE_UNREAD;
	else if (!known(before) || !known(after))
		return;
	else if (after.num >= before.num)
		rule = NULL;
	note(topic, rule, what, text(before.num), known(after) ? text(after.num) : "unknown");
}

static struct topic function_topic(struct differ *differ, const struct pci_dev *dev)
{
	bool named = dev->label && !text_is(dev->label, dev->bdf);

	return (struct topic){ differ, dev->bdf,
			       named ? fmt("%s (%s)", dev->label, dev->bdf) : dev->bdf };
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
	return dev->role == ROLE_GPU || gpu_makers[gpu_vendor_find(dev->vendor)]->has_own_switch;
}

static void compare_function(struct differ *differ, const struct pci_dev *old,
			     const struct pci_dev *new)
{
	const struct topic topic = function_topic(differ, new);

	if (ends_a_link(new)) {
		note_amount(&topic, "pcie.link-worse", "PCIe width", pci_width_text,
			    old->config.width, new->config.width);
		if (!speed_follows_load(new))
			note_amount(&topic, "pcie.link-worse", "PCIe speed", pci_speed_text,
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
	note_amount(&topic, new->dev->software ? NULL : "port.rate-worse", "rate", rate_text,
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

static void compare_reg_method(const struct topic *topic, const char *what, struct reg_method old,
			       struct reg_method new)
{
	const char *rule = new.usable == ANSWER_NO ? "gpu.way-lost" : RULE_UNREAD;

	/* That follows from a lost NIC, which is told as that. */
	if (old.usable == new.usable || new.obstacle == OBSTACLE_NO_NIC)
		return;
	note(topic, old.usable == ANSWER_YES ? rule : NULL, what, answer_name(old.usable),
	     old.usable == ANSWER_YES ? fmt("%s: %s", answer_name(new.usable), new.why) :
					answer_name(new.usable));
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

const struct route *route_after(const struct differ *differ, const struct route *old)
{
	list_each(route, &differ->after->routes)
		if (route->gpu == match_after(&differ->matches, old->gpu))
			return route;
	return NULL;
}

static struct fact as_size(struct fact bytes)
{
	return known(bytes) ? fact_text(size_text(bytes.num)) : bytes;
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
		note_fact(&topic, "BAR1", as_size(old->gpu->bar1_bytes),
			  as_size(new->gpu->bar1_bytes));
		compare_reg_method(&topic, "peermem", old->peermem, new->peermem);
		compare_reg_method(&topic, "dma-buf", old->dmabuf, new->dmabuf);
		if (!old->port || !new->port)
			continue;
		if (match_after(&differ->matches, old->port) != new->port)
			note(&topic, NULL, "nearest port", old->port->name, new->port->name);
		else if (route_in_use(old) && route_in_use(new) && rdma_position(old->port->dev) &&
			 rdma_position(new->port->dev))
			compare_path(&topic, old, new);
	}
}

void compare_devices(struct differ *differ, bool anonymous)
{
	compare_functions(differ);
	compare_rdma(differ, anonymous);
	compare_routes(differ, anonymous);
}
