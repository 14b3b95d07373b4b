// SPDX-License-Identifier: GPL-2.0
#include "analysis/match.h"

#include <inttypes.h>

/* The keys by which devices are matched, most reliable first. */
enum { BY_SERIAL, BY_SLOT, BY_ADDRESS, BY_BRANCH, BY_NAME, NR_MATCH_KEYS };

struct unmatched_device {
	const void *device;
	const char *keys[NR_MATCH_KEYS]; /* each may be NULL */
	bool matched;
};

typedef LIST(struct unmatched_device) candidates;

const void *match_after(const matches *list, const void *before)
{
	list_each(match, list)
		if (match->before == before)
			return match->after;
	return NULL;
}

const void *match_before(const matches *list, const void *after)
{
	list_each(match, list)
		if (match->after == after)
			return match->before;
	return NULL;
}

static void add_match(matches *list, const void *before, const void *after)
{
	struct match *match = pool_new(struct match);

	*match = (struct match){ before, after };
	list_add(list, match);
}

/* The device and function numbers from the root down. Renumbering buses does not change them. */
static const char *branch(const struct pci_dev *dev)
{
	return fmt("%s/%02x", dev->parent ? branch(dev->parent) : "", dev->addr.devfn);
}

static void add_candidate(candidates *list, const void *device, const struct pci_dev *pci,
			  struct fact serial, const char *name)
{
	struct unmatched_device *candidate = pool_new(struct unmatched_device);
	const char *model = pci ? fmt("%" PRIx64 ":%" PRIx64, pci->vendor.num, pci->device.num) :
				  "";

	candidate->device = device;
	if (known(serial) && serial.text[strspn(serial.text, "0:")])
		candidate->keys[BY_SERIAL] = serial.text;
	if (pci) {
		candidate->keys[BY_SLOT] = fmt("%s %s%s", model, pci->root_bus, branch(pci));
		candidate->keys[BY_ADDRESS] = fmt("%s %s", model, pci->bdf);
		candidate->keys[BY_BRANCH] = fmt("%s %s", model, branch(pci));
	}
	candidate->keys[BY_NAME] = name ? fmt("%s %s", model, name) : model;
	list_add(list, candidate);
}

static void match_candidates(matches *list, const candidates *before, const candidates *after,
			     bool redacted)
{
	for (int key = redacted ? BY_SLOT : BY_SERIAL; key < NR_MATCH_KEYS; key++) {
		list_each(old, before) {
			list_each(new, after) {
				if (old->matched || new->matched || !old->keys[key] ||
				    !text_is(new->keys[key], old->keys[key]))
					continue;
				old->matched = new->matched = true;
				add_match(list, old->device, new->device);
			}
		}
	}
}

static candidates gpus_of(const struct node *node)
{
	candidates list = { 0 };

	list_each(gpu, &node->gpus)
		add_candidate(&list, gpu, gpu->pci, gpu->uuid, NULL);
	return list;
}

/* Virtual functions are left out, because they come and go with guests and pods. */
static candidates rdma_of(const struct node *node)
{
	candidates list = { 0 };

	list_each(dev, &node->rdma)
		if (!rdma_dev_has_visible_parent(dev))
			add_candidate(&list, dev, dev->pci, dev->node_guid, dev->name);
	return list;
}

/* Drives, and the NICs still unmatched because one snapshot has no RDMA device for them. */
static candidates others_of(const struct node *node, const matches *list, bool is_before)
{
	candidates found = { 0 };

	list_each(dev, &node->pci)
		if ((dev->role == ROLE_NVME || dev->role == ROLE_NIC) &&
		    !(is_before ? match_after : match_before)(list, dev))
			add_candidate(&found, dev, dev, FACT_IS_ABSENT, NULL);
	return found;
}

static void match_upward(matches *list, const struct pci_dev *before, const struct pci_dev *after)
{
	for (; before && after && !match_after(list, before) && !match_before(list, after);
	     before = before->parent, after = after->parent)
		add_match(list, before, after);
}

static void match_ports(matches *list, const struct rdma_dev *before, const struct rdma_dev *after)
{
	list_each(old, &before->ports)
		list_each(new, &after->ports)
			if (old->number == new->number)
				add_match(list, old, new);
	match_upward(list, before->pci, after->pci);
}

matches match_nodes(const struct node *before, const struct node *after, bool redacted)
{
	candidates old = gpus_of(before), new = gpus_of(after);
	matches list = { 0 }, others = { 0 };

	match_candidates(&list, &old, &new, redacted);
	list_each(gpu, &before->gpus) {
		const struct gpu *same = match_after(&list, gpu);

		if (same)
			match_upward(&list, gpu->pci, same->pci);
	}
	old = rdma_of(before);
	new = rdma_of(after);
	match_candidates(&list, &old, &new, redacted);
	list_each(dev, &before->rdma)
		if (match_after(&list, dev))
			match_ports(&list, dev, match_after(&list, dev));
	old = others_of(before, &list, true);
	new = others_of(after, &list, false);
	match_candidates(&others, &old, &new, true);
	list_each(match, &others)
		match_upward(&list, match->before, match->after);
	return list;
}
