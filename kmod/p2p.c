// SPDX-License-Identifier: GPL-2.0
/* The path between two PCI functions, and the kernel's verdict on it. */
#include <linux/jhash.h>
#include <linux/pci-p2pdma.h>
#include <linux/pci.h>

#include "compat/compat.h"
#include "gdr.h"

/*
 * Some kernels log a warning, without a rate limit, whenever they refuse a path that has ACS
 * redirect, so a monitor would fill the log. Refusals are remembered for as long as the path stays
 * the same.
 */
struct gdr_refusal {
	struct gdr_pci_addr provider, client;
	u32 path_hash;
};

/* Guards the gdr_refusals ring. Taken inside pci_bus_sem. */
static DEFINE_MUTEX(gdr_refusals_lock);
static struct gdr_refusal gdr_refusals[1024];
static unsigned long gdr_nr_refusals;

static bool gdr_refusal_known(const struct gdr_refusal *refusal)
{
	size_t i, n = min_t(size_t, gdr_nr_refusals, ARRAY_SIZE(gdr_refusals));

	for (i = 0; i < n; i++)
		if (!memcmp(&gdr_refusals[i], refusal, sizeof(*refusal)))
			return true;
	return false;
}

static u32 gdr_p2p_verdict(struct pci_dev *provider, struct pci_dev *client,
			   struct gdr_p2p_args *args)
{
	struct gdr_refusal refusal = { .provider = args->provider, .client = args->client };
	int distance = -1;
	u32 i;

	/* The stub of pci_p2pdma_distance() returns -1 too, which would look like a refusal. */
	if (!IS_ENABLED(CONFIG_PCI_P2PDMA))
		return GDR_P2PDMA_NOT_BUILT;
	for (i = 0; i < args->nr_hops; i++) {
		const struct gdr_pci_hop *hop = &args->hops[i];

		/*
		 * An unresponsive bridge reads as all ones, which the kernel takes for ACS
		 * redirect.
		 */
		if (!(hop->facts & GDR_HOP_READABLE))
			return GDR_P2PDMA_UNKNOWN;
		refusal.path_hash = jhash_3words(hop->vendor, hop->device, hop->acs_ctrl,
						 refusal.path_hash);
	}

	mutex_lock(&gdr_refusals_lock);
	if (!gdr_refusal_known(&refusal)) {
		distance = pci_p2pdma_distance(provider, &client->dev, false);
		if (distance < 0)
			gdr_refusals[gdr_nr_refusals++ % ARRAY_SIZE(gdr_refusals)] = refusal;
	}
	mutex_unlock(&gdr_refusals_lock);
	if (distance < 0)
		return GDR_P2PDMA_NO;
	args->distance = distance;
	return GDR_P2PDMA_YES;
}

static struct pci_dev *gdr_common_ancestor(struct pci_dev *a, struct pci_dev *b)
{
	struct pci_dev *up;

	for (; a; a = pci_upstream_bridge(a))
		for (up = b; up; up = pci_upstream_bridge(up))
			if (up == a)
				return a;
	return NULL;
}

static u32 gdr_hops_below(struct pci_dev *pdev, struct pci_dev *top)
{
	u32 n = 0;

	for (; pdev != top; pdev = pci_upstream_bridge(pdev))
		n++;
	return n;
}

struct gdr_p2p_call {
	struct gdr_p2p_args *args;
	struct pci_dev *held[2]; /* the PFs, through which a VF's path leads */
};

static int gdr_p2p_read(struct pci_dev *provider, struct pci_dev *client, void *data)
{
	struct pci_dev *pdev, *common = gdr_common_ancestor(provider, client);
	u32 i, up = gdr_hops_below(provider, common);
	struct gdr_p2p_call *call = data;
	struct gdr_p2p_args *args = call->args;

	args->nr_hops = up + !!common + gdr_hops_below(client, common);
	if (args->nr_hops > GDR_P2P_HOPS_MAX)
		return -EOVERFLOW;

	for (i = 0, pdev = provider; pdev != common; pdev = pci_upstream_bridge(pdev))
		gdr_pci_read_hop(pdev, &args->hops[i++]);
	if (common)
		gdr_pci_read_hop(common, &args->hops[up]);
	for (i = args->nr_hops, pdev = client; pdev != common; pdev = pci_upstream_bridge(pdev))
		gdr_pci_read_hop(pdev, &args->hops[--i]);

	args->common = common ? up : GDR_P2P_NO_COMMON;
	call->held[0] = pci_dev_get(pci_physfn(provider));
	call->held[1] = pci_dev_get(pci_physfn(client));
	if (GDR_P2PDMA_UNDER_BUS_SEM)
		args->verdict = gdr_p2p_verdict(provider, client, args);
	return 0;
}

static int gdr_p2p_ask(struct pci_dev *provider, struct pci_dev *client, struct gdr_p2p_args *args)
{
	struct gdr_p2p_call call = { .args = args };
	int ret = gdr_pci_with_tree(provider, client, gdr_p2p_read, &call);

	if (!ret && !GDR_P2PDMA_UNDER_BUS_SEM)
		args->verdict = gdr_p2p_verdict(provider, client, args);
	pci_dev_put(call.held[0]);
	pci_dev_put(call.held[1]);
	return ret;
}

int gdr_query_p2p(struct gdr_p2p_args *args)
{
	struct pci_dev *provider, *client;
	int ret;

	provider = gdr_pci_get(&args->provider);
	if (IS_ERR(provider))
		return PTR_ERR(provider);
	client = gdr_pci_get(&args->client);
	ret = PTR_ERR_OR_ZERO(client);
	if (!ret) {
		ret = gdr_p2p_ask(provider, client, args);
		pci_dev_put(client);
	}
	pci_dev_put(provider);
	return ret;
}
