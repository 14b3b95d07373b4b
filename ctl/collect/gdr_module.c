// SPDX-License-Identifier: GPL-2.0
/* What gdr.ko adds to the facts from /sys and /proc. */
#include <errno.h>
#include <unistd.h>

#include "collect/sources.h"
#include "sys/gdrdev.h"

#define COUNTED_CALLS (1 << GDR_CALL_GET_PAGES | 1 << GDR_CALL_DMA_MAP | 1 << GDR_CALL_PUT_PAGES)

static struct gdr_pci_addr to_kernel(const struct pci_dev *dev)
{
	return GDRDEV_ADDR(struct gdr_pci_addr, dev->addr);
}

static struct pci_dev *from_kernel(const struct node *node, struct gdr_pci_addr addr)
{
	return pci_find(&node->pci, GDRDEV_ADDR(struct pci_addr, addr));
}

static void query_device(int fd, const struct node *node, struct rdma_dev *dev,
			 const struct gdr_device_args *args)
{
	dev->registered = true;
	dev->driver = fact_text(fmt("%s", args->driver));
	dev->imports_dmabuf = fact_num(!!(args->facts & GDR_DEVICE_DMABUF));
	dev->software |= args->facts & GDR_DEVICE_SOFTWARE;
	if (args->facts & GDR_DEVICE_PCI_DMA)
		dev->dma = from_kernel(node, args->dma);
	list_each(port, &dev->ports) {
		struct gdr_port_args answer = { .index = args->index, .port = port->number };

		if (!gdrdev_query(fd, GDR_IOC_PORT, &answer) && answer.mtu_bytes)
			port->mtu_bytes = fact_num(answer.mtu_bytes);
	}
}

static void query_devices(int fd, struct node *node)
{
	struct gdr_device_args args = { .flags = GDR_QUERY_NEXT };

	for (; !gdrdev_query(fd, GDR_IOC_DEVICE, &args); args.index++) {
		struct rdma_dev *dev = node_rdma(node, args.name);

		if (dev)
			query_device(fd, node, dev, &args);
	}
}

static void query_peermem(int fd, struct peermem *peermem)
{
	struct gdr_peermem_args args = { 0 };

	for (; !gdrdev_query(fd, GDR_IOC_PEERMEM, &args); args.slot++) {
		const char *name = fmt("%s", args.name);

		if (args.state == GDR_MODULE_LIVE && args.role == GDR_PEERMEM_EXPORTER)
			peermem->exporter = fact_text(name);
		else if (args.state == GDR_MODULE_LIVE && args.role == GDR_PEERMEM_CLIENT)
			strings_add_once(&peermem->clients, name);
		else if (args.state == GDR_MODULE_FAILED)
			list_add(&peermem->failed, name);
	}
}

/* Reading config space in sysfs needs CAP_SYS_ADMIN. gdr.ko only needs access to /dev/gdr. */
static void take_config(struct pci_config *config, const struct gdr_pci_args *args)
{
	const struct gdr_pci_hop *hop = &args->hop;

	if (hop->facts & GDR_HOP_PCIE) {
		config->payload_bytes = fact_num(hop->payload_bytes);
		config->read_request_bytes = fact_num(args->read_request_bytes);
		config->relaxed_ordering = fact_num(!!(args->facts & GDR_PCI_RELAXED_ORDERING));
	} else if (hop->facts & GDR_HOP_READABLE) {
		config->acs_ctrl = config->ats_enabled = FACT_IS_ABSENT;
	}
	if (hop->facts & GDR_HOP_EXTENDED) {
		config->acs_ctrl = hop->facts & GDR_HOP_ACS ? fact_num(hop->acs_ctrl) :
							      FACT_IS_ABSENT;
		config->ats_enabled = args->facts & GDR_PCI_ATS ?
					      fact_num(!!(args->facts & GDR_PCI_ATS_ENABLED)) :
					      FACT_IS_ABSENT;
	}
}

static void query_function(int fd, struct pci_dev *dev)
{
	struct gdr_pci_args args = { .addr = to_kernel(dev) };

	if (gdrdev_query(fd, GDR_IOC_PCI, &args))
		return;
	take_config(&dev->config, &args);
	/* sysfs shows an IOMMU group's type only since Linux 5.11. */
	if (unread(dev->iommu_type) && args.iommu == GDR_IOMMU_IDENTITY)
		dev->iommu_type = fact_text("identity");
	else if (unread(dev->iommu_type) && args.iommu == GDR_IOMMU_TRANSLATED)
		dev->iommu_type = fact_text("DMA");
}

static void add_peer(struct pci_dev *dev, const struct pci_dev *other,
		     const struct gdr_p2p_args *args)
{
	static const enum p2pdma verdicts[] = {
		[GDR_P2PDMA_YES] = P2PDMA_YES,
		[GDR_P2PDMA_NO] = P2PDMA_NO,
		[GDR_P2PDMA_NOT_BUILT] = P2PDMA_NOT_BUILT,
	};
	struct pci_peer *peer = pool_new(struct pci_peer);

	peer->dev = other;
	peer->verdict = args->verdict < ARRAY_SIZE(verdicts) ? verdicts[args->verdict] :
							       P2PDMA_UNKNOWN;
	peer->hops = (int)args->distance;
	list_add(&dev->peers, peer);
}

static void query_pci(int fd, struct node *node)
{
	pci_devs devices = { 0 };

	list_each(dev, &node->pci) {
		if (dev->on_path)
			query_function(fd, dev);
		if (dev->role == ROLE_OTHER)
			continue;
		list_each(other, &devices) {
			struct gdr_p2p_args args = {
				.provider = to_kernel(dev->role == ROLE_GPU ? dev : other),
				.client = to_kernel(dev->role == ROLE_GPU ? other : dev),
			};

			if (gdrdev_query(fd, GDR_IOC_P2P, &args))
				continue;
			add_peer(dev, other, &args);
			add_peer(other, dev, &args);
		}
		list_add(&devices, dev);
	}
}

void collect_module(const struct fs *fs, struct node *node)
{
	struct gdr_version_args version = { 0 };
	int fd, ret;

	node->module.loaded = node_module(node, "gdr");
	if (!node->live)
		return;
	fd = gdrdev_open();
	ret = fd < 0 ? fd : gdrdev_query(fd, GDR_IOC_VERSION, &version);
	node->module.version = ret ? fact_error(ret) : fact_text(fmt("%s", version.version));
	if (!ret) {
		node->module.loaded = true;
		node->kernel.p2pdma_built = fact_num(!!(version.features & GDR_FEATURE_P2PDMA));
		query_devices(fd, node);
		query_peermem(fd, &node->peermem);
		query_pci(fd, node);
	}
	if (fd >= 0)
		close(fd);
}

static void take_counts(struct peer_client *client, const struct gdr_client_args *args)
{
	if (*args->version)
		client->version = fact_text(fmt("%s", args->version));
	if (args->nr_registered == 1)
		client->invalidates = fact_num(!!(args->facts & GDR_CLIENT_INVALIDATES));
	client->unconfirmed &= !args->nr_registered && !args->registrations;
	if (args->facts & GDR_CLIENT_INEXACT)
		return;
	client->failures = fact_num((int64_t)args->failures);
	client->declined = fact_num((int64_t)args->declined);
	if (client->counted_by || (args->armed & COUNTED_CALLS) != COUNTED_CALLS)
		return;
	client->counted_by = "trace";
	client->total = fact_num((int64_t)args->registrations);
	client->total_bytes = fact_num((int64_t)args->bytes);
	client->live = fact_num((int64_t)args->live);
	client->live_bytes = fact_num((int64_t)args->live_bytes);
	client->invalidations = fact_num((int64_t)args->invalidations);
}

void collect_trace_counts(struct node *node)
{
	struct gdr_client_args args = { 0 };
	int fd = known(node->module.version) ? gdrdev_open() : -1;

	if (fd < 0)
		return;
	for (; !gdrdev_query(fd, GDR_IOC_CLIENT, &args); args.slot++) {
		const char *name = *args.name ? fmt("%s", args.name) : NULL;
		struct peer_client *client;

		if (!(args.armed & 1 << GDR_CALL_ACQUIRE))
			continue;
		client = peer_client_of_module(&node->peermem, fmt("%s", args.module), name);
		client->name = client->name ? client->name : name;
		take_counts(client, &args);
	}
	close(fd);
}
