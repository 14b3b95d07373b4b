// SPDX-License-Identifier: GPL-2.0
/* How transfers fare, against how they did. */
#include "rules/changes/changes.h"
#include "rules/rule.h"

/* Soft-RoCE's speed is the CPU's, and varies by a factor of two from run to run. */
static void compare_speed(const struct topic *topic, const struct result *old,
			  const struct result *new)
{
	const struct tolerances *allowed = topic->differ->tolerances;
	const char *rule = new->port->dev->software ? NULL : "xfer.worse";
	double bandwidth = 0, latency = 0;

	if (old->bandwidth_gbps > 0 && new->bandwidth_gbps > 0)
		bandwidth = 100 * (1 - new->bandwidth_gbps / old->bandwidth_gbps);
	if (old->latency_us > 0 && new->latency_us > 0)
		latency = 100 * (new->latency_us / old->latency_us - 1);
	if ((old->bandwidth_gbps > 0 && new->bandwidth_gbps <= 0) ||
	    (old->latency_us > 0 && new->latency_us <= 0))
		note(topic, RULE_UNREAD, "speed", "measured", "not measured");
	if (MAX(bandwidth, -bandwidth) > (double)allowed->bandwidth_percent)
		note(topic, bandwidth > 0 ? rule : NULL, "bandwidth",
		     fmt("%.4g Gb/s", old->bandwidth_gbps), fmt("%.4g Gb/s", new->bandwidth_gbps));
	if (MAX(latency, -latency) > (double)allowed->latency_percent)
		note(topic, latency > 0 ? rule : NULL, "latency", fmt("%.4g us", old->latency_us),
		     fmt("%.4g us", new->latency_us));
}

static void compare_result(struct differ *differ, const struct result *old,
			   const struct result *new)
{
	const struct topic topic = {
		differ, new->route ? new->route->gpu->pci->bdf : new->port->name,
		fmt("%s, %s memory", result_path_name(new), memory_name(new->memory))
	};
	bool lost = new->outcome == OUTCOME_FAIL || result_refused(new);

	if (old->outcome == OUTCOME_PASS && new->outcome == OUTCOME_PASS)
		compare_speed(&topic, old, new);
	else if (old->outcome == OUTCOME_PASS)
		note(&topic, lost ? "xfer.worse" : RULE_UNREAD, op_name(new->op), "pass",
		     fmt("%s: %s", outcome_name(new->outcome), new->reason));
	else
		note(&topic, NULL, op_name(new->op), outcome_name(old->outcome),
		     outcome_name(new->outcome));
}

static const struct result *result_after(const struct differ *differ, const struct result *old)
{
	list_each(new, &differ->after->results)
		if (new->port == match_after(&differ->matches, old->port) &&
		    new->memory == old->memory &&new->op == old->op &&new->route ==
			    (old->route ? route_after(differ, old->route) : NULL))
			return new;
	return NULL;
}

/* A path whose port or GPU is lost is told as that. */
void compare_results(struct differ *differ)
{
	list_each(old, &differ->before->results) {
		const struct rdma_port *port = match_after(&differ->matches, old->port);
		const struct result *new = result_after(differ, old);

		if (new)
			compare_result(differ, old, new);
		else if (old->outcome == OUTCOME_PASS && old->op == OP_WRITE && port &&
			 port_active(port) && (!old->route || route_after(differ, old->route)))
			note(&(struct topic){ differ, port->name, port->name }, RULE_UNREAD,
			     fmt("transfers in %s memory", memory_name(old->memory)), "pass",
			     "not run");
	}
}
