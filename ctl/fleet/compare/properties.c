// SPDX-License-Identifier: GPL-2.0
#include "fleet/compare/properties.h"

#include <inttypes.h>

#include "analysis/distance.h"
#include "analysis/expect.h"
#include "analysis/routes.h"
#include "model/snapshot/pseudonyms.h"
#include "util/units.h"

struct sheet {
	strings lines;
	const char *subject;
};

static void add(struct sheet *s, int flags, const char *attribute, const char *value)
{
	list_add(&s->lines, fmt("%d\t%s\t%s\t%s", flags, s->subject, attribute, text_safe(value)));
}

/* @value is used if the fact is known. */
static void add_fact(struct sheet *s, int flags, const char *attribute, struct fact fact,
		     const char *value)
{
	add(s, flags, attribute,
	    known(fact) ? value :
			  fmt("with %s %s", attribute, absent(fact) ? "none" : PROPERTY_UNKNOWN));
}

static void add_text(struct sheet *s, const char *attribute, struct fact fact)
{
	add_fact(s, 0, attribute, fact, fmt("with %s %s", attribute, fact.text ? fact.text : ""));
}

static void add_number(struct sheet *s, int flags, const char *attribute, struct fact fact)
{
	add_fact(s, flags, attribute, fact, fmt("with %s %" PRId64, attribute, fact.num));
}

static void add_version(struct sheet *s, const char *subject, struct fact fact)
{
	s->subject = subject;
	add(s, 0, "version",
	    known(fact) && fact.text ? fmt("at %s", fact.text) :
	    absent(fact)	     ? "absent" :
				       PROPERTY_UNKNOWN);
}

static void add_usable(struct sheet *s, const char *what, struct fact fact)
{
	if (known(fact) || absent(fact) || fact.state == FACT_DENIED)
		add(s, 0, what, fmt("%s %s", known(fact) ? "with" : "without", what));
}

static void add_gpu_driver(struct sheet *s, const struct node *node, enum gpu_vendor vendor)
{
	struct gpu_driver driver = node_gpu_driver(node, vendor);

	if (!gpu_makers[vendor]->driver)
		return;
	add_version(s, fmt("%s driver", gpu_makers[vendor]->name), driver.version);
	if (known(driver.open))
		add(s, 0, "flavour", driver.open.num ? "open" : "proprietary");
}

static void add_system(struct sheet *s, const struct node *node)
{
	struct fact memlock = process_memlock_bytes(&node->process);

	add_version(s, "system", node->system.os_name);
	add_version(s, "kernel", node->system.release);
	add_version(s, "product", node->system.product);
	add_version(s, "NCCL", node->nccl.version);
	for_each_gpu_vendor(vendor)
		add_gpu_driver(s, node, vendor);
	s->subject = "GPU count";
	add(s, 0, "count",
	    known(node->pci_list) ? fmt("at %zu", node->gpus.len) : PROPERTY_UNKNOWN);
	s->subject = "memlock";
	add(s, 0, "limit",
	    !known(memlock)		     ? PROPERTY_UNKNOWN :
	    memlock.num == MEMLOCK_UNLIMITED ? "unlimited" :
					       size_text(memlock.num));
	s->subject = "the node";
	add_usable(s, "libibverbs",
		   node->libraries.verbs_error ? FACT_IS_ABSENT : node->libraries.verbs);
	add_usable(s, "librdmacm", node->libraries.rdmacm);
	for_each_gpu_vendor(vendor) {
		const char *soname = gpu_makers[vendor]->library;

		if (soname)
			add_usable(s, text_copy(soname, strcspn(soname, ".")),
				   node->libraries.gpu[vendor]);
	}
	add_usable(s, "/dev/infiniband/rdma_cm", node->libraries.rdmacm_access);
	s->subject = "nvidia_fs";
	add(s, 0, "loaded", node_module(node, "nvidia_fs") ? "loaded" : "not loaded");
}

/* The narrowest link from the switch that it is under up to the CPU. */
static void add_uplink(struct sheet *s, const struct pci_dev *dev)
{
	int64_t lanes = 0;

	for (const struct pci_dev *up = dev->parent ? dev->parent->parent : NULL; up;
	     up = up->parent)
		if (fact_above(up->config.width, 0) && (!lanes || up->config.width.num < lanes))
			lanes = up->config.width.num;
	if (lanes)
		add(s, 0, "uplink width", fmt("under an uplink at %s", pci_width_text(lanes)));
}

static void add_function(struct sheet *s, const struct pci_dev *dev)
{
	const struct pci_config *config = &dev->config;

	add_fact(s, 0, "link width", config->width,
		 fmt("at %s", pci_width_text(config->width.num)));
	add_uplink(s, dev);
	/* An idle GPU lowers its link's speed. */
	if (dev->role != ROLE_GPU)
		add_fact(s, 0, "link speed", config->speed_mts,
			 fmt("at %s", pci_speed_text(config->speed_mts.num)));
	add_text(s, "IOMMU", dev->iommu_type);
	add_number(s, 0, "PCIe payload", config->payload_bytes);
	add_number(s, 0, "read request", config->read_request_bytes);
}

static void add_reg_method(struct sheet *s, const char *name, const struct reg_method *method)
{
	add(s, 0, name,
	    method->usable == ANSWER_UNKNOWN ?
		    fmt("with %s " PROPERTY_UNKNOWN, name) :
		    fmt("%s %s", method->usable == ANSWER_YES ? "with" : "without", name));
}

static void add_acs(struct sheet *s, const struct pci_dev *gpu, const struct pci_dev *nic)
{
	struct fact redirect = pci_count_redirecting(gpu, nic);

	add_fact(s, 0, "ACS", redirect,
		 redirect.num ? "with ACS redirect" : "without ACS redirect");
}

static void add_gpus(struct sheet *s, const struct node *node, const routes *gpus)
{
	readings distances = expect_read(node, gpus, EXPECT_DISTANCES);

	for (size_t i = 0; i < gpus->len; i++) {
		const struct route *route = gpus->at[i];
		const struct pci_dev *dev = route->gpu->pci,
				     *nic = route->port ? rdma_position(route->port->dev) : NULL;
		struct fact distance = distances.at[i]->value;

		s->subject = text_safe(dev->label);
		add_text(s, "model", route->gpu->model);
		add_text(s, "driver", dev->driver);
		add_fact(s, 0, "BAR1", route->gpu->bar1_bytes,
			 fmt("with a BAR1 of %s", size_text(route->gpu->bar1_bytes.num)));
		add_function(s, dev);
		if (known(distance))
			add(s, 0, "distance",
			    fmt("at %s from a NIC",
				expect_level_text(EXPECT_DISTANCES, distance.num)));
		if (nic && pci_common(dev, nic))
			add_acs(s, dev, nic);
		if (!route->port)
			continue;
		add_reg_method(s, "peermem", &route->peermem);
		add_reg_method(s, "dma-buf", &route->dmabuf);
	}
}

/* The one that NCCL is told to use, or else the best. */
static void add_gid(struct sheet *s, const struct node *node, const struct rdma_port *port)
{
	int64_t index = nccl_number(&node->nccl, "NCCL_IB_GID_INDEX", -1);
	const struct gid *gid = index < 0 ? port_best_gid(port) : port_gid(port, index);

	add_fact(s, PROPERTY_CONFLICT, "GID type",
		 gid			? fact_num(1) :
		 known(port->gid_table) ? FACT_IS_ABSENT :
					  port->gid_table,
		 !gid ? NULL :
			fmt("with %s on %s", gid_type_name(gid->type),
			    ip_is_link_local(&gid->raw) ? "a link-local address" :
			    ip_is_v4(&gid->raw)		? "IPv4" :
							  "IPv6"));
	if (gid)
		add_number(s, 0, "GID index", fact_num(gid->index));
}

static void add_port(struct sheet *s, const struct node *node, const struct rdma_port *port)
{
	s->subject = text_safe(port->name);
	add(s, 0, "state",
	    known(port->state) ? port_state_name(port->state) : "in a state " PROPERTY_UNKNOWN);
	if (!port_active(port))
		return;
	add_fact(s, 0, "rate", port->rate_mbps, fmt("at %s", rate_text(port->rate_mbps.num)));
	add_fact(s, PROPERTY_CONFLICT, "link layer", port->link_layer,
		 fmt("on %s", port_link_name(port)));
	if (!fact_is(port->link_layer, LINK_ETHERNET)) {
		add_number(s, PROPERTY_CONFLICT, "MTU", port->mtu_bytes);
		return;
	}
	/* Interface MTUs of 4200 and 9000 give the same RoCE packets. */
	add_number(s, PROPERTY_CONFLICT, "RoCE MTU", port->mtu_bytes);
	add_gid(s, node, port);
	if (port->netdev)
		add_number(s, 0, "PFC mask", port->netdev->lossless);
}

static void add_nics(struct sheet *s, const struct node *node)
{
	list_each(dev, &node->rdma) {
		if (rdma_dev_folded(dev))
			continue;
		s->subject = text_safe(dev->name);
		add(s, PROPERTY_DEVICE, "presence", "present");
		add_usable(s, "a uverbs device",
			   known(dev->uverbs) ? dev->uverbs_access : dev->uverbs);
		add_usable(s, "a provider library", dev->provider);
		if (!dev->software) {
			add_text(s, "firmware", dev->firmware);
			add_text(s, "board", dev->board);
		}
		if (!dev->software && dev->pci)
			add_function(s, dev->pci);
		list_each(port, &dev->ports)
			add_port(s, node, port);
	}
}

/* These name things of the node itself, or change only what is logged. */
static bool may_differ(const char *name)
{
	return text_starts(name, "NCCL_DEBUG") || text_ends(name, "_FILE") ||
	       text_is(name, "NCCL_IB_HCA") || text_is(name, "NCCL_SOCKET_IFNAME") ||
	       text_is(name, "NCCL_IB_GID_INDEX");
}

static void add_nccl(struct sheet *s, const struct nccl_config *config, bool redacted)
{
	list_each(setting, &config->settings) {
		if (nccl_get(config, setting->name) != setting ||
		    !text_starts(setting->name, "NCCL_") || text_is(setting->name, "NCCL_HOSTID"))
			continue;
		s->subject = text_safe(setting->name);
		add(s, PROPERTY_SETTING | (may_differ(setting->name) ? 0 : PROPERTY_CONFLICT),
		    "setting",
		    redacted && has_pseudonym(setting->value) ?
			    "redacted, and so " PROPERTY_UNKNOWN :
			    fmt("set to %s", setting->value));
	}
}

const char *node_properties(const struct node *node, const routes *gpus, bool redacted)
{
	struct sheet s = { 0 };

	add_system(&s, node);
	add_gpus(&s, node, gpus);
	add_nics(&s, node);
	add_nccl(&s, &node->nccl, redacted);
	return strings_join(&s.lines, "\n");
}
