// SPDX-License-Identifier: GPL-2.0
/* Failed transfers that no other rule accounts for. */
#include "rules/rule.h"

static bool host_failed(const results *list, const struct rdma_port *port)
{
	list_each(result, list)
		if (result->port == port && !result->route && result->outcome == OUTCOME_FAIL)
			return true;
	return false;
}

static bool data_failed(const struct result *result)
{
	return result->outcome == OUTCOME_FAIL &&
	       (result->fault.step == STEP_COMPLETE || result->fault.step == STEP_COMPARE);
}

bool route_transfer_failed(const results *list, const struct route *route)
{
	list_each(result, list)
		if (result->route == route && data_failed(result))
			return !host_failed(list, result->port);
	return false;
}

static bool explained_elsewhere(const struct inquiry *q, const struct result *result)
{
	const struct route *route = result->route;

	if (fault_is_memlock(q->node, &result->fault))
		return true;
	if (!route)
		return false;
	if (result_refused(result))
		return true;
	return route_in_use(route) && route_transfer_failed(q->results, route) &&
	       redirecting_bridges(route, rdma_position(route->port->dev)).len;
}

static void report_failures(struct inquiry *q, bool wrong_data)
{
	list_each(result, q->results) {
		struct finding *f;

		if (result->outcome != OUTCOME_FAIL || explained_elsewhere(q, result) ||
		    (result->fault.step == STEP_COMPARE) != wrong_data)
			continue;
		f = report(q, SEV_FAIL, result->port->name);
		if (result->route)
			finding_subject(f, result->route->gpu->pci->bdf);
		else
			f->bearing = BEARS_RDMA;
		finding_evidence(f, "%s, %s memory: %s", result->port->name,
				 memory_name(result->memory), result->reason);
		f->advice = wrong_data ? "Take the node out of service, and look for PCIe, IOMMU "
					 "and "
					 "memory errors in the kernel log:" :
					 "No cause could be checked from here. The kernel log may "
					 "have one:";
		finding_command(f, "dmesg | grep -iE "
				   "'AER|DMAR|IO_PAGE_FAULT|smmu|Xid|mlx|infiniband'");
	}
}

static void check_failed(struct inquiry *q)
{
	report_failures(q, false);
}

static void check_corrupt(struct inquiry *q)
{
	report_failures(q, true);
}

const struct rule xfer_rules[] = {
	{
		.id = "xfer.failed",
		.summary = "a transfer did not complete",
		.bearing = BEARS_GPUDIRECT,
		.check = check_failed,
	},
	{
		.id = "xfer.corrupt",
		.summary = "a transfer completed with the wrong data",
		.bearing = BEARS_GPUDIRECT,
		.check = check_corrupt,
	},
	{ 0 },
};
