// SPDX-License-Identifier: GPL-2.0
/* Are the ports that matter up? */
#include "analysis/ceiling.h"
#include "rules/rule.h"

#define LID_UNASSIGNED 0xffff

/* Why someone evidently means to use this port; NULL if nothing says so. */
static const char *sign_of_use(const struct rdma_port *port)
{
	if (port_has_address(port))
		return "it has an address";
	if (fact_above(port->link_downed, 0) ||
	    (fact_above(port->lid, 0) && port->lid.num != LID_UNASSIGNED))
		return "it was up before";
	return NULL;
}

/* The GPU that must use a farther port because this one is not active. */
static const struct gpu *deprived_gpu(const struct inquiry *q, const struct rdma_port *port)
{
	const struct pci_dev *nic = rdma_position(port->dev);

	if (!nic || port->dev->software)
		return NULL;
	list_each(route, q->routes) {
		enum distance distance = pci_distance(route->gpu->pci, nic);

		if (route->fitness == GPU_FIT && distance <= DISTANCE_PXB &&
		    distance < route->distance)
			return route->gpu;
	}
	return NULL;
}

/* Whether no port is, or might be, active. */
static bool all_inactive(const struct node *node)
{
	list_each(port, &node->ports)
		if ((port_active(port) || !known(port->state)) && port_in_view(node, port))
			return false;
	return true;
}

static bool awaits_manager(const struct rdma_port *port)
{
	return fact_is(port->link_layer, LINK_INFINIBAND) &&
	       (fact_is(port->state, PORT_INIT) || fact_is(port->state, PORT_ARMED));
}

static bool any_meant_for_use(const struct node *node)
{
	list_each(port, &node->ports)
		if ((sign_of_use(port) || awaits_manager(port)) && port_in_view(node, port))
			return true;
	return false;
}

/* How much it matters that this port is not active. Unused ports matter not at all. */
static enum severity weigh_inactive(const struct inquiry *q, const struct rdma_port *port)
{
	bool meant = sign_of_use(port) || awaits_manager(port);

	if (all_inactive(q->node))
		return meant || !any_meant_for_use(q->node) ? SEV_FAIL : SEV_INFO;
	if (!meant)
		return SEV_INFO;
	return deprived_gpu(q, port) ? SEV_FAIL : SEV_WARN;
}

static bool is_down(const struct node *node, const struct rdma_port *port)
{
	return known(port->state) && !port_active(port) && !awaits_manager(port) &&
	       port_in_view(node, port);
}

static void advise_down(struct finding *f, const struct rdma_port *port)
{
	if (port->netdev && fact_is(port->netdev->up, 0) &&
	    fact_is(port->link_layer, LINK_ETHERNET)) {
		f->advice = "Bring the interface up:";
		finding_command(f, "ip link set %s up", text_shell(port->netdev->name));
		f->caveat = "That lasts until the next reboot; store it in the network "
			    "configuration.";
	} else if (!f->advice) {
		f->advice = fact_is(port->phys_state, PHYS_DISABLED) ? "Check that a cable is in, "
								       "and that the port is "
								       "enabled at both ends." :
								       "Check the cable, its "
								       "modules, and the switch "
								       "port at the far end.";
	}
}

static void check_down(struct inquiry *q)
{
	list_each(dev, &q->node->rdma)
		if (!dev->ports.len)
			report_unread(q, dev->name, "the state of a port",
				      known(dev->port_list) ? FACT_IS_ABSENT : dev->port_list);
	list_each(port, &q->node->ports) {
		const struct gpu *gpu;
		struct finding *f;

		if (!known(port->state))
			report_unread(q, port->name, "the state of a port", port->state);
		if (!is_down(q->node, port) || weigh_inactive(q, port) == SEV_INFO)
			continue;
		f = report(q, weigh_inactive(q, port), port->name);
		gpu = deprived_gpu(q, port);
		finding_evidence(f, "%s is %s (%s)%s%s", port->name, port_state_name(port->state),
				 port_phys_name(port->phys_state),
				 sign_of_use(port) ? fmt(", and %s", sign_of_use(port)) : "",
				 gpu ? fmt("; it is the port nearest to %s", gpu->pci->label) : "");
		advise_down(f, port);
	}
}

static void check_unused(struct inquiry *q)
{
	list_each(port, &q->node->ports)
		if (is_down(q->node, port) && weigh_inactive(q, port) == SEV_INFO)
			finding_evidence(report(q, SEV_INFO, port->name), "%s is %s (%s)",
					 port->name, port_state_name(port->state),
					 port_phys_name(port->phys_state));
}

static void check_subnet_manager(struct inquiry *q)
{
	list_each(port, &q->node->ports) {
		struct finding *f;

		if (!awaits_manager(port) || !port_in_view(q->node, port))
			continue;
		f = report(q, weigh_inactive(q, port), port->name);
		finding_evidence(f, "%s has a link (%s) but is in state %s", port->name,
				 port_phys_name(port->phys_state), port_state_name(port->state));
		f->advice = "The cable is fine. Enable the subnet manager on the switch, or run "
			    "one "
			    "on a single node:";
		fix_install(f, q->node, "opensm", "opensm", "opensm");
		finding_command(f, "systemctl enable --now opensm");
		f->caveat = "On a shared fabric ask its administrator first: a second manager can "
			    "disturb it.";
	}
}

/* Whether the port is one that a GPU job would use: a GPU's own, or half of a port that is in use.
 */
static bool serves_jobs(const struct inquiry *q, const struct rdma_port *port)
{
	list_each(route, q->routes)
		if (route->port == port && route->distance <= DISTANCE_PXB)
			return true;
	list_each(other, &q->node->ports)
		if (other != port && port_has_address(other) && !rdma_dev_folded(other->dev) &&
		    ports_share_cable(port, other))
			return true;
	return false;
}

static bool any_addressed(const struct node *node)
{
	list_each(port, &node->ports)
		if (port_active(port) &&
		    (!fact_is(port->link_layer, LINK_ETHERNET) || port_has_address(port)) &&
		    port_in_view(node, port))
			return true;
	return false;
}

static void check_address(struct inquiry *q)
{
	list_each(port, &q->node->ports) {
		enum severity severity = SEV_INFO;
		struct finding *f;

		if (!port_active(port) || port_has_address(port) ||
		    fact_is(port->link_layer, LINK_INFINIBAND) || absent(port->link_layer) ||
		    !port_in_view(q->node, port))
			continue;
		if (!known(port->link_layer) || !known(port->gid_table)) {
			report_unread(q, port->name, "a port's link layer or GID table",
				      known(port->link_layer) ? port->gid_table : port->link_layer);
			continue;
		}
		if (!any_addressed(q->node))
			severity = port->gids.len ? SEV_WARN : SEV_FAIL;
		else if (serves_jobs(q, port) && port->gids.len)
			severity = SEV_WARN;
		f = report(q, severity, port->name);
		if (!port->gids.len) {
			f->scope = SCOPE_PROCESS;
			finding_evidence(f, "%s has no GID in this network namespace", port->name);
			f->advice = "Its interface is elsewhere. Run with the host's network, or "
				    "give the container an interface on that NIC.";
			continue;
		}
		if (port->netdev)
			finding_subject(f, port->netdev->name);
		finding_evidence(f, "%s (%s) has only link-local GIDs", port->name,
				 port->netdev ? port->netdev->name : "no interface");
		f->advice = "Give it an address, in a subnet that no other interface here is in:";
		finding_command(f, "ip address add ADDRESS/PREFIX dev %s",
				port->netdev ? text_shell(port->netdev->name) : "INTERFACE");
		f->caveat = "That lasts until the next reboot; store it in the network "
			    "configuration.";
	}
}

const struct rule port_rules[] = {
	{
		.id = "roce.no-address",
		.summary = "an active RoCE port has no IP address, so jobs cannot use it",
		.bearing = BEARS_RDMA,
		.check = check_address,
	},
	{
		.id = "port.down",
		.summary = "a port that is needed is down",
		.bearing = BEARS_RDMA,
		.check = check_down,
	},
	{
		.id = "port.no-subnet-manager",
		.summary = "no subnet manager has configured an InfiniBand port",
		.scope = SCOPE_FABRIC,
		.bearing = BEARS_RDMA,
		.check = check_subnet_manager,
	},
	{
		.id = "port.unused",
		.summary = "a port is down, and nothing suggests that it is meant to be up",
		.check = check_unused,
	},
	{ 0 },
};
