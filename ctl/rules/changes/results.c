// SPDX-License-Identifier: GPL-2.0
/* Changes in the outcome and speed of transfers. */
#include "rules/changes/changes.h"
#include "rules/rule.h"

/* Soft-RoCE's speed is the CPU's, and varies by a factor of two from run to run. */
static void compare_speed(const struct diff_subject *about, const struct result *old,
			  const struct result *new)
{
	const struct tolerances *allowed = about->diff->tolerances;
	const char *rule = new->port->dev->software ? NULL : "xfer.worse";
	double bandwidth = 0, latency = 0;

	if (old->bandwidth_gbps > 0 && new->bandwidth_gbps > 0)
		bandwidth = 100 * (1 - new->bandwidth_gbps / old->bandwidth_gbps);
	if (old->latency_us > 0 && new->latency_us > 0)
		latency = 100 * (new->latency_us / old->latency_us - 1);
	if ((old->bandwidth_gbps > 0 && new->bandwidth_gbps <= 0) ||
	    (old->latency_us > 0 && new->latency_us <= 0))
		note_change(about, RULE_UNREAD, "speed", "measured", "not measured");
	if (MAX(bandwidth, -bandwidth) > (double)allowed->bandwidth_percent)
		note_change(about, bandwidth > 0 ? rule : NULL, "bandwidth",
			    fmt("%.4g Gb/s", old->bandwidth_gbps),
			    fmt("%.4g Gb/s", new->bandwidth_gbps));
	if (MAX(latency, -latency) > (double)allowed->latency_percent)
		note_change(about, latency > 0 ? rule : NULL, "latency",
			    fmt("%.4g us", old->latency_us), fmt("%.4g us", new->latency_us));
}

static void compare_result(struct diff_context *diff, const struct result *old,
			   const struct result *new)
{
	const struct diff_subject about = {
		diff, new->route ? new->route->gpu->pci->bdf : new->port->name,
		fmt("%s, %s memory", result_path_name(new), memory_name(new->memory))
	};
	bool lost = new->outcome == OUTCOME_FAIL || result_refused(new);

	if (old->outcome == OUTCOME_PASS && new->outcome == OUTCOME_PASS)
		compare_speed(&about, old, new);
	else if (old->outcome == OUTCOME_PASS)
		note_change(&about, lost ? "xfer.worse" : RULE_UNREAD, op_name(new->op), "pass",
			    fmt("%s: %s", outcome_name(new->outcome), new->reason));
	else
		note_change(&about, NULL, op_name(new->op), outcome_name(old->outcome),
			    outcome_name(new->outcome));
}

static const struct result *result_after(const struct diff_context *diff, const struct result *old)
{
	list_each(new, &diff->after->results)
		if (new->port == match_after(&diff->matches, old->port) &&
		    new->memory == old->memory &&new->op == old->op &&new->route ==
			    (old->route ? route_after(diff, old->route) : NULL))
			return new;
	return NULL;
}

/* Skips a path whose port or GPU is gone, because compare_devices() reports that. */
void compare_results(struct diff_context *diff)
{
	list_each(old, &diff->before->results) {
		const struct rdma_port *port = match_after(&diff->matches, old->port);
		const struct result *new = result_after(diff, old);

		if (new)
			compare_result(diff, old, new);
		else if (old->outcome == OUTCOME_PASS && old->op == OP_WRITE && port &&
			 port_active(port) && (!old->route || route_after(diff, old->route)))
			note_change(&(struct diff_subject){ diff, port->name, port->name },
				    RULE_UNREAD,
				    fmt("transfers in %s memory", memory_name(old->memory)), "pass",
				    "not run");
	}
}
