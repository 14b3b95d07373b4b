// SPDX-License-Identifier: GPL-2.0
/* Which findings are new, and a finding for each kind of regression that they do not cover. */
#include "rules/changes/changes.h"
#include "rules/rule.h"

/* What a finding's subject is called now. */
static const char *renamed(const struct differ *differ, const char *subject)
{
	const struct node *node = differ->before->node;

	list_each(dev, &node->pci) {
		const struct pci_dev *same = text_is(subject, dev->bdf) ?
						     match_after(&differ->matches, dev) :
						     NULL;

		if (same)
			return same->bdf;
	}
	list_each(port, &node->ports) {
		const struct rdma_port *same = match_after(&differ->matches, port);

		if (same && text_is(subject, port->name))
			return same->name;
		if (same && text_is(subject, port->dev->name))
			return same->dev->name;
		if (same && same->netdev && port->netdev && text_is(subject, port->netdev->name))
			return same->netdev->name;
	}
	return subject;
}

/* Whether it was as bad before, for that subject or with none. */
static bool was_there(const struct differ *differ, const struct diagnosis *before,
		      const struct finding *f, const char *subject)
{
	list_each(old, &before->findings) {
		if (!text_is(old->id, f->id) || old->severity < f->severity)
			continue;
		if (!subject)
			return true;
		list_each(named, &old->subjects)
			if (text_is(renamed(differ, named), subject))
				return true;
	}
	return false;
}

/* A copy with only the subjects that are new, or NULL. */
static struct finding *new_part(const struct differ *differ, const struct diagnosis *before,
				const struct finding *f)
{
	struct finding *part = pool_new(struct finding);

	*part = *f;
	part->subjects = (strings){ 0 };
	list_each(subject, &f->subjects)
		if (!was_there(differ, before, f, subject))
			list_add(&part->subjects, subject);
	return part->subjects.len || (!f->subjects.len && !was_there(differ, before, f, NULL)) ?
		       part :
		       NULL;
}

static const char *subjects_text(const struct finding *f)
{
	return f->subjects.len ? strings_brief(&f->subjects, 3) : NULL;
}

static struct diagnosis *compare_findings(struct differ *differ, const struct diagnosis *before,
					  const struct diagnosis *after)
{
	struct diagnosis *news = pool_new(struct diagnosis);
	const char *labels[] = { "RDMA", "GPUDirect" };
	const enum verdict verdicts[][2] = { { before->rdma, after->rdma },
					     { before->gpudirect, after->gpudirect } };

	list_each(f, &after->findings) {
		bool unknown = f->severity == SEV_UNKNOWN;
		struct finding *part = f->severity == SEV_INFO ? NULL : new_part(differ, before, f);

		if (!part || (unknown && f->affects == AFFECTS_NOTHING))
			continue;
		list_add(&news->findings, part);
		add_change(differ, unknown ? CHANGE_UNREAD : CHANGE_REGRESSION, NULL, NULL,
			   subjects_text(part), f->id, "none", severity_name(f->severity));
	}
	list_each(f, &before->findings)
		if (f->severity >= SEV_WARN && !was_there(differ, after, f, NULL))
			add_change(differ, CHANGE_PLAIN, NULL, NULL, subjects_text(f), f->id,
				   severity_name(f->severity), "none");
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		add_change(differ, CHANGE_PLAIN, NULL, NULL, NULL, labels[i],
			   verdict_name(verdicts[i][0]), verdict_name(verdicts[i][1]));
	return news;
}

static bool is_covered(const struct diagnosis *news, const struct change *change)
{
	list_each(f, &news->findings)
		if ((f->severity == SEV_UNKNOWN) == (change->weight == CHANGE_UNREAD) &&
		    strings_have(&f->subjects, change->subject))
			return true;
	return false;
}

static void check_changes(struct rule_context *ctx)
{
	const struct comparison *comparison = ctx->evidence->comparison;

	list_each(change, &comparison->changes) {
		struct finding *f;

		if (!text_is(change->rule, ctx->rule->id) ||
		    is_covered(comparison->diagnosis, change))
			continue;
		f = report(ctx, change->weight == CHANGE_UNREAD ? SEV_UNKNOWN : SEV_FAIL,
			   change->subject);
		finding_evidence(f, "%s", change_text(change));
		f->advice = ctx->rule->advice;
	}
}

#define REGRESSION(name, what, how, fix)                                                           \
	{                                                                                          \
		.id = name, .summary = what, .affects = AFFECTS_GPUDIRECT, .check = check_changes, \
		.method = "gdrctl diff: " how, .advice = fix,                                      \
		.ignorable = "When the change was meant; take a new snapshot to accept it.",       \
	}

const struct rule regression_rules[] = {
	REGRESSION("pcie.device-lost", "a GPU, NIC or drive has gone from the PCI bus",
		   "nothing now has its serial, its place in the tree, or its model.",
		   "Look for it in the kernel log. Power-cycle the node; if it stays away, reseat "
		   "it."),
	REGRESSION("port.lost", "an RDMA device or an active port has gone",
		   "no device has its GUID, place or name, or the port is no longer active.",
		   "See whether its driver is loaded and its link is up: gdrctl status."),
	REGRESSION("port.rate-worse", "a port is slower than it was", "its rate is lower.",
		   "Reseat or swap its cable, and check the speed of the switch port."),
	REGRESSION("gpu.way-lost", "a way to reach GPU memory has gone",
		   "peermem, dma-buf, a hook of nvidia-fs or a mount's direct route was usable, "
		   "and is not.",
		   "gdrctl peermem why, gdrctl status -v and gdrctl gds check name the cause."),
	REGRESSION("pcie.p2p-lost", "a path between two devices is worse than it was",
		   "the kernel no longer allows P2PDMA on it, or it is longer.",
		   "Compare gdrctl topo for both, and the kernels' CONFIG_PCI_P2PDMA."),
	REGRESSION("pcie.link-worse", "a PCIe link is narrower or slower than it was",
		   "its width is lower, or its speed, which for a GPU is not compared.",
		   "Power-cycle the node; if it stays so, reseat the card or riser."),
	REGRESSION("pcie.acs-returned", "ACS redirect is now on between a GPU and its NIC",
		   "a bridge on that path redirects, and none did.",
		   "Restore the firmware setting or kernel parameter that kept it off."),
	REGRESSION("iommu.returned", "the IOMMU now translates a NIC's DMA",
		   "the NIC of a GPU is in a translated domain, and was not.",
		   "Restore the firmware setting or kernel parameter, such as iommu=pt."),
	REGRESSION("xfer.worse", "a transfer is slower than it was, or no longer passes",
		   "bandwidth or latency is worse beyond the tolerance, or a pass is lost.",
		   "Repeat it on an idle node; gdrctl test --bandwidth shows what limits it."),
	REGRESSION(RULE_UNREAD, "a deciding fact can no longer be read",
		   "it was known in the first state, and could not be read in the second.",
		   "Take both in the same way: as root, with gdr.ko loaded, on an idle node."),
	{ 0 },
};

static int compare_weights(const void *a, const void *b)
{
	const struct change *first = *(struct change *const *)a,
			    *second = *(struct change *const *)b;

	return first->weight != second->weight ? (int)second->weight - (int)first->weight :
						 (int)first->order - (int)second->order;
}

struct comparison *compare_nodes(const struct evidence *before, const struct evidence *after,
				 const struct tolerances *tolerances)
{
	struct comparison *comparison = pool_new(struct comparison);
	struct differ differ = { before, after, tolerances, .comparison = comparison };
	struct evidence compared = *after, unsilenced = *before;
	struct diagnosis *now = diagnose(after), *own, *all = pool_new(struct diagnosis);

	unsilenced.silences = (silences){ 0 };
	list_changes(&differ);
	comparison->diagnosis = compare_findings(&differ, diagnose(&unsilenced), now);
	compared.comparison = comparison;
	own = diagnose_for(ASK_REGRESSIONS, &compared);
	for (int severity = SEV_FAIL; severity > SEV_INFO; severity--) {
		list_each(f, &own->findings)
			if ((int)f->severity == severity)
				list_add(&all->findings, f);
		list_each(f, &comparison->diagnosis->findings)
			if ((int)f->severity == severity)
				list_add(&all->findings, f);
	}
	all->silenced = own->silenced;
	all->rdma = now->rdma;
	all->gpudirect = now->gpudirect;
	comparison->diagnosis = all;
	list_each(change, &comparison->changes)
		if (strings_have(&own->silenced, change->rule))
			change->weight = CHANGE_PLAIN;
	list_sort(&comparison->changes, compare_weights);
	return comparison;
}
