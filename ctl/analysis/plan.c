// SPDX-License-Identifier: GPL-2.0
#include "analysis/plan.h"

#include "analysis/routes.h"

const struct gid *port_default_gid(const struct rdma_port *port)
{
	return fact_is(port->link_layer, LINK_INFINIBAND) ? NULL : port_best_gid(port);
}

const char *port_unusable(const struct node *node, const struct rdma_port *port)
{
	const struct rdma_dev *dev = port->dev;

	if (!port_is_real(port))
		return fmt("no job can use it: %s", port->role_reason);
	if (port->idle)
		return "the virtual function is down until a job takes it";
	if (!port_active(port))
		return fmt("the port is %s", port_state_name(port->state));
	if (rdma_dev_is(dev, NIC_NO_VERBS))
		return rdma_reachable(dev) ? NULL : fmt("%s cannot be opened", dev->uverbs.text);
	if (!node_has_verbs(node))
		return "libibverbs cannot be loaded";
	if (!rdma_reachable(dev))
		return "its device file in /dev/infiniband cannot be opened";
	if (absent(dev->provider))
		return "libibverbs has no provider for this device";
	if (fact_is(port->link_layer, LINK_ETHERNET) && !port->gids.len)
		return "the port has no GID in this network namespace";
	return NULL;
}

static void add_path(test_paths *paths, const struct node *node, const struct rdma_port *port,
		     const struct route *route, enum memory memory)
{
	struct test_path *path = pool_new(struct test_path);

	*path = (struct test_path){ port, route, memory, port_unusable(node, port) };
	list_add(paths, path);
}

bool port_selected(const rdma_ports *only, const struct rdma_port *port)
{
	list_each(wanted, only)
		if (wanted == port)
			return true;
	return !only->len;
}

static bool port_wanted(const rdma_ports *only, const struct rdma_port *port)
{
	return only->len ? port_selected(only, port) : port_active(port) && port->relevant;
}

routes plan_pairs(const struct node *node, const routes *gpus, const rdma_ports *only)
{
	routes pairs = { 0 };

	list_each(route, gpus) {
		size_t before = pairs.len;

		list_each(port, &node->ports)
			if (port_wanted(only, port) && (only->len || !port->dev->software))
				list_add(&pairs, route_via(node, route, port));
		if (pairs.len == before)
			list_add(&pairs, route);
	}
	return pairs;
}

test_paths plan_tests(const struct node *node, const routes *gpus, const rdma_ports *only)
{
	test_paths paths = { 0 };

	list_each(port, &node->ports)
		if (port_wanted(only, port))
			add_path(&paths, node, port, NULL, MEMORY_HOST);
	list_each(route, gpus) {
		if (!route->port || !port_selected(only, route->port))
			continue;
		add_path(&paths, node, route->port, route, MEMORY_PEERMEM);
		add_path(&paths, node, route->port, route, MEMORY_DMABUF);
	}
	return paths;
}

test_paths plan_user_tests(const struct node *node, const routes *gpus, const rdma_ports *only,
			   bool is_host)
{
	test_paths paths = plan_tests(node, is_host ? &(routes){ 0 } : gpus, only);

	list_each(port, &node->ports) {
		if (is_host || gpus->len || !port_wanted(only, port))
			continue;
		add_path(&paths, node, port, NULL, MEMORY_PEERMEM);
		add_path(&paths, node, port, NULL, MEMORY_DMABUF);
	}
	list_each(path, &paths)
		path->users_memory = is_host || path->memory != MEMORY_HOST;
	return paths;
}
