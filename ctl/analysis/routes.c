// SPDX-License-Identifier: GPL-2.0
#include "analysis/routes.h"

#include "analysis/distance.h"
#include "analysis/platform.h"
#include "analysis/reg_methods.h"

const struct pci_dev *rdma_position(const struct rdma_dev *dev)
{
	return rdma_dev_has_visible_parent(dev) ? dev->pci->physical : dev->pci;
}

bool rdma_reachable(const struct rdma_dev *dev)
{
	return known(dev->uverbs_access);
}

bool port_is_relevant(const struct node *node, const struct rdma_port *port)
{
	const struct rdma_dev *own = port->dev;

	list_each(dev, &node->rdma) {
		if (!rdma_reachable(dev))
			continue;
		if (!rdma_reachable(own) ||
		    (rdma_dev_has_visible_parent(own) && dev->pci == own->pci->physical))
			return false;
	}
	return !rdma_dev_has_visible_parent(own) || rdma_reachable(own);
}

static const struct pci_dev *gpu_facing_function(const struct rdma_dev *dev)
{
	return dev->data_direct ? dev->data_direct : rdma_position(dev);
}

bool port_near_gpu(const routes *gpus, const struct rdma_port *port)
{
	list_each(route, gpus)
		if (route->port == port && route->gpu_state == GPU_USABLE &&
		    route->distance <= DISTANCE_PXB)
			return !port->dev->software;
	return false;
}

bool port_on_fabric(const struct node *node, const routes *gpus, const struct rdma_port *port)
{
	if (!port_active(port) || port->dev->software || !port_is_relevant(node, port))
		return false;
	if (port_near_gpu(gpus, port))
		return true;
	list_each(other, &node->ports)
		if (port_active(other) && !other->dev->software &&
		    other->rate_mbps.num > port->rate_mbps.num)
			return false;
	/*
	 * If GPUs have ports of their own, an equally fast port of another link layer is for
	 * storage.
	 */
	list_each(route, gpus)
		if (route->port && port_near_gpu(gpus, route->port) &&
		    route->port->link_layer.num != port->link_layer.num)
			return false;
	return true;
}

static enum gpu_state gpu_state(const struct node *node, const struct gpu *gpu)
{
	const struct fact driver = gpu->pci->driver;

	if (!gpu_maker_is_known(gpu))
		return GPU_USABLE;
	if (gpu_has(gpu, GPU_NO_RDMA))
		return GPU_INCAPABLE;
	if (pci_passed_through(gpu->pci))
		return GPU_PASSED_THROUGH;
	if (!unread(driver) && !text_is(driver.text, gpu_maker(gpu)->driver))
		return GPU_NO_DRIVER;
	/* On a host the driver makes missing device nodes at first use. */
	if (gpu->node_access.state == FACT_DENIED ||
	    (absent(gpu->node_access) && node_in_container(node)))
		return GPU_NO_ACCESS;
	return GPU_USABLE;
}

struct ranked_port {
	const struct rdma_port *port;
	enum distance distance;
	int64_t cost[8]; /* compared in order; lower is better */
};

static struct ranked_port rank_port(const struct gpu *gpu, const struct rdma_port *port, int users)
{
	const struct pci_dev *nic = gpu_facing_function(port->dev);
	enum distance distance = nic ? pci_distance(gpu->pci, nic) : DISTANCE_UNKNOWN;

	return (struct ranked_port){
		.port = port,
		.distance = distance,
		.cost = { !rdma_reachable(port->dev), !port_active(port), port->dev->software,
			  distance, -port->rate_mbps.num, rdma_dev_has_visible_parent(port->dev),
			  distance <= DISTANCE_PXB ? pci_hops(gpu->pci, nic) : 0, users },
	};
}

static bool better(const struct ranked_port *a, const struct ranked_port *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->cost); i++)
		if (a->cost[i] != b->cost[i])
			return a->cost[i] < b->cost[i];
	return false;
}

/* @users counts the GPUs on each port, to spread GPUs over equally near ports. */
static void choose_port(const struct node *node, struct route *route, int *users)
{
	struct ranked_port best = { .distance = DISTANCE_UNKNOWN };
	size_t chosen = 0;

	for (size_t i = 0; i < node->ports.len; i++) {
		struct ranked_port next = rank_port(route->gpu, node->ports.at[i], users[i]);

		if (!best.port || better(&next, &best)) {
			best = next;
			chosen = i;
		}
	}
	route->port = best.port;
	route->distance = best.distance;
	if (best.port)
		users[chosen]++;
}

routes routes_find(const struct node *node)
{
	int *users = pool_alloc(node->ports.len * sizeof(*users));
	routes list = { 0 };

	list_each(gpu, &node->gpus) {
		struct route *route = pool_new(struct route);

		route->gpu = gpu;
		route->gpu_state = gpu_state(node, gpu);
		route->coherent = gpu_has(gpu, GPU_COHERENT);
		choose_port(node, route, users);
		reg_methods_judge(node, route);
		list_add(&list, route);
	}
	return list;
}

struct route *route_via(const struct node *node, struct route *nearest,
			const struct rdma_port *port)
{
	struct route *route;

	if (port == nearest->port)
		return nearest;
	route = pool_new(struct route);
	*route = *nearest;
	route->port = port;
	route->by_request = true;
	route->distance = rank_port(route->gpu, port, 0).distance;
	reg_methods_judge(node, route);
	return route;
}

bool node_has_hardware_port(const struct node *node)
{
	list_each(port, &node->ports)
		if (port_active(port) && known(port->link_layer) && !port->dev->software &&
		    rdma_reachable(port->dev))
			return true;
	return false;
}

bool route_in_use(const struct route *route)
{
	return route->gpu_state == GPU_USABLE && route->port && !route->port->dev->software;
}

const struct gpu *gpu_forced_to_far_nic(const routes *gpus, const struct pci_dev *nic)
{
	list_each(route, gpus) {
		enum distance distance = pci_distance(route->gpu->pci, nic);

		if (route->gpu_state == GPU_USABLE && distance <= DISTANCE_PXB &&
		    distance < route->distance)
			return route->gpu;
	}
	return NULL;
}
