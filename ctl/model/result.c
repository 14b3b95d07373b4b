// SPDX-License-Identifier: GPL-2.0
#include "model/result.h"

bool result_proves_rdma(const struct result *result)
{
	return result->outcome == OUTCOME_PASS && !provider_is_tcp(result->provider);
}

bool results_verify_rdma(const results *list)
{
	bool passed = false;

	list_each(result, list) {
		if (result->memory == MEMORY_HOST && result->outcome == OUTCOME_FAIL)
			return false;
		passed |= result_proves_rdma(result);
	}
	return passed;
}

bool results_route_passed(const results *list, const struct route *route, enum memory memory)
{
	int passed = 0;

	list_each(result, list)
		passed += result->route == route && result->memory == memory &&
			  result->outcome == OUTCOME_PASS;
	return passed == NR_OPS;
}

bool results_host_failed(const results *list, const struct rdma_port *port)
{
	list_each(result, list)
		if (result->port == port && result->memory == MEMORY_HOST &&
		    result->outcome == OUTCOME_FAIL)
			return true;
	return false;
}

/*
 * A GPU passes if nothing failed, and some registration method worked on each hardware NIC that was
 * tested.
 */
static enum outcome gpu_outcome(const results *list, const struct gpu *gpu)
{
	enum outcome outcome = OUTCOME_PASS;

	list_each(result, list) {
		if (!result->route || result->route->gpu != gpu)
			continue;
		if (result->outcome == OUTCOME_FAIL)
			return OUTCOME_FAIL;
		if (result->port->dev->software ||
		    (!results_route_passed(list, result->route, MEMORY_PEERMEM) &&
		     !results_route_passed(list, result->route, MEMORY_DMABUF)))
			outcome = OUTCOME_SKIP;
	}
	return outcome;
}

struct gpu_counts results_count_gpus(const results *list)
{
	struct gpu_counts counts = { 0 };
	strings counted = { 0 };

	list_each(result, list) {
		if (!result->route || strings_have(&counted, result->route->gpu->pci->bdf))
			continue;
		list_add(&counted, result->route->gpu->pci->bdf);
		counts.with[gpu_outcome(list, result->route->gpu)]++;
	}
	counts.tested = counted.len;
	return counts;
}

bool results_verify_gpudirect(const results *list)
{
	struct gpu_counts counts = results_count_gpus(list);

	return counts.tested && counts.with[OUTCOME_PASS] == counts.tested;
}

bool result_is_data_direct(const struct result *result)
{
	return result->route && result->route->data_direct && result->memory == MEMORY_DMABUF &&
	       !result->provider;
}

const char *result_emulated_parts(const struct result *result)
{
	bool nic = !result->port->dev->software && pci_is_emulated(result->port->dev->pci);
	bool gpu = result->route && pci_is_emulated(result->route->gpu->pci);

	return nic && gpu ? "NIC and GPU" : nic ? "NIC" : gpu ? "GPU" : NULL;
}

size_t results_count(const results *list, enum outcome outcome)
{
	size_t n = 0;

	list_each(result, list)
		n += result->outcome == outcome;
	return n;
}

const char *result_path_name(const struct result *result)
{
	if (!result->route && !result->source)
		return result->port->name;
	return fmt("%s via %s", result->route ? result->route->gpu->pci->label : result->source,
		   result->port->name);
}

const char *op_name(enum op op)
{
	static const char *const names[] = { "write", "read", "send" };

	return names[op];
}

const char *memory_name(enum memory memory)
{
	static const char *const names[] = { "host", "peermem", "dmabuf", "p2pmem" };

	return names[memory];
}

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = { "skip", "pass", "fail", "unknown" };

	return names[outcome];
}
