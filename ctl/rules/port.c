// SPDX-License-Identifier: GPL-2.0
/* Are the ports that matter up? */
#include "analysis/libs/nccl.h"
#include "rules/fix.h"
#include "rules/rule.h"

#define LID_UNASSIGNED 0xffff

/* Evidence that this port is meant to be used; NULL if there is none. */
static const char *sign_of_use(const struct node *node, const struct rdma_port *port)
{
	if (nccl_names_port(node, port))
		return "NCCL_IB_HCA names it";
	if (port_has_address(port))
		return "it has an address";
	if (fact_above(port->link_downed, 0) ||
	    (fact_above(port->lid, 0) && port->lid.num != LID_UNASSIGNED))
		return "it was up before";
	return NULL;
}

/* The GPU that must use a farther port because this one is not active. */
static const struct gpu *deprived_gpu(const struct rule_context *ctx, const struct rdma_port *port)
{
	const struct pci_dev *nic = rdma_position(port->dev);

	return nic && !port->dev->software ? gpu_forced_to_far_nic(ctx->routes, nic) : NULL;
}

/* Whether every visible port is known to be inactive. */
static bool all_inactive(const struct node *node)
{
	list_each(port, &node->ports)
		if ((port_active(port) || !known(port->state)) && port_is_relevant(node, port))
			return false;
	return true;
}

static bool awaits_subnet_manager(const struct rdma_port *port)
{
	return fact_is(port->link_layer, LINK_INFINIBAND) &&
	       (fact_is(port->state, PORT_INIT) || fact_is(port->state, PORT_ARMED));
}

static bool any_meant_for_use(const struct node *node)
{
	list_each(port, &node->ports)
		if ((sign_of_use(node, port) || awaits_subnet_manager(port)) &&
		    port_is_relevant(node, port))
			return true;
	return false;
}

/* The severity of this port being inactive. An unused port is only info. */
static enum severity inactive_severity(const struct rule_context *ctx, const struct rdma_port *port)
{
	bool meant = sign_of_use(ctx->node, port) || awaits_subnet_manager(port);

	if (all_inactive(ctx->node))
		return meant || !any_meant_for_use(ctx->node) ? SEV_FAIL : SEV_INFO;
	if (!meant)
		return SEV_INFO;
	return deprived_gpu(ctx, port) ? SEV_FAIL : SEV_WARN;
}

static bool is_down(const struct node *node, const struct rdma_port *port)
{
	return known(port->state) && !port_active(port) && !awaits_subnet_manager(port) &&
	       port_is_relevant(node, port);
}

static void advise_down(struct finding *f, const struct rdma_port *port)
{
	if (port->netdev && fact_is(port->netdev->up, 0) &&
	    fact_is(port->link_layer, LINK_ETHERNET)) {
		f->advice = "Bring the interface up:";
		finding_command(f, "ip link set %s up", port->netdev->name);
		f->caveat =
			"A reboot undoes this. To keep it, add it to the network configuration.";
	} else if (!f->advice) {
		if (fact_is(port->phys_state, PHYS_DISABLED))
			f->advice = "Check that a cable is plugged in, and that the port is "
				    "enabled at both ends.";
		else
			f->advice = "Check the cable, its transceivers, and the switch port at the "
				    "far end.";
	}
}

static void check_down(struct rule_context *ctx)
{
	list_each(dev, &ctx->node->rdma)
		if (!dev->ports.len)
			report_unread(ctx, dev->name, "the state of a port",
				      known(dev->port_list) ? FACT_IS_ABSENT : dev->port_list);
	list_each(port, &ctx->node->ports) {
		const struct gpu *gpu;
		struct finding *f;

		if (!known(port->state))
			report_unread(ctx, port->name, "the state of a port", port->state);
		if (!is_down(ctx->node, port) || inactive_severity(ctx, port) == SEV_INFO)
			continue;
		f = report(ctx, inactive_severity(ctx, port), port->name);
		gpu = deprived_gpu(ctx, port);
		finding_evidence(f, "%s is %s (%s)%s%s", port->name, port_state_name(port->state),
				 port_phys_name(port->phys_state),
				 sign_of_use(ctx->node, port) ?
					 fmt(", and %s", sign_of_use(ctx->node, port)) :
					 "",
				 gpu ? fmt("; it is the port nearest to %s", gpu->pci->label) : "");
		advise_down(f, port);
	}
}

static void check_unused(struct rule_context *ctx)
{
	list_each(port, &ctx->node->ports)
		if (is_down(ctx->node, port) && inactive_severity(ctx, port) == SEV_INFO)
			finding_evidence(report(ctx, SEV_INFO, port->name), "%s is %s (%s)",
					 port->name, port_state_name(port->state),
					 port_phys_name(port->phys_state));
}

static void check_subnet_manager(struct rule_context *ctx)
{
	list_each(port, &ctx->node->ports) {
		struct finding *f;

		if (!awaits_subnet_manager(port) || !port_is_relevant(ctx->node, port))
			continue;
		f = report(ctx, inactive_severity(ctx, port), port->name);
		finding_evidence(f, "%s has a link (%s) but is in state %s", port->name,
				 port_phys_name(port->phys_state), port_state_name(port->state));
		f->advice = "The cable is fine. Enable the subnet manager on the switch, or run "
			    "one on a single node:";
		fix_install(f, ctx->node, "opensm", "opensm", "opensm");
		finding_command(f, "systemctl enable --now opensm");
		f->caveat = "On a shared fabric, ask its administrator first: a second subnet "
			    "manager can disrupt it.";
	}
}

const struct rule port_rules[] = {
	{
		.id = "port.down",
		.summary = "a port that is needed is down",
		.affects = AFFECTS_RDMA,
		.check = check_down,
		.method = "The port is not ACTIVE, but seems to be needed: it has an address, was "
			  "up before, is named by NCCL_IB_HCA, or no other port is up. It is a "
			  "failure if a GPU loses its nearest NIC, or no active port is left.",
		.ignorable = "When the port was unplugged on purpose.",
	},
	{
		.id = "port.no-subnet-manager",
		.summary = "no subnet manager has configured an InfiniBand port",
		.scope = SCOPE_FABRIC,
		.affects = AFFECTS_RDMA,
		.check = check_subnet_manager,
		.method = "An InfiniBand port has a link and stays in INIT or ARMED.",
		.ignorable = "For a few seconds after the link comes up.",
	},
	{
		.id = "port.unused",
		.summary = "a port is down, and appears to be unused",
		.check = check_unused,
		.method = "The port is down, has no address, was never up, and is not named by "
			  "NCCL_IB_HCA.",
		.ignorable = "When the port is not meant to be cabled.",
	},
	{ 0 },
};
