// SPDX-License-Identifier: GPL-2.0
#include "model/result.h"

bool results_verify_rdma(const results *list)
{
	bool passed = false;

	list_each(result, list) {
		if (result->memory == MEMORY_HOST && result->outcome == OUTCOME_FAIL)
			return false;
		passed |= result->outcome == OUTCOME_PASS;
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

bool results_verify_gpudirect(const results *list)
{
	bool passed = false;

	list_each(result, list) {
		bool works;

		if (!result->route || result->outcome == OUTCOME_SKIP)
			continue;
		works = results_route_passed(list, result->route, MEMORY_PEERMEM) ||
			results_route_passed(list, result->route, MEMORY_DMABUF);
		if (!works ||
		    (result->outcome == OUTCOME_FAIL && result->fault.step > STEP_REGISTER))
			return false;
		passed |= !result->port->dev->software;
	}
	return passed;
}

size_t results_verified_gpus(const results *list)
{
	strings gpus = { 0 };

	list_each(result, list)
		if (result->route && !result->port->dev->software &&
		    results_route_passed(list, result->route, result->memory))
			strings_add_once(&gpus, result->route->gpu->pci->bdf);
	return gpus.len;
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
	if (!result->route)
		return result->port->name;
	return fmt("%s via %s", result->route->gpu->pci->label, result->port->name);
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
	static const char *const names[] = { "skip", "pass", "fail" };

	return names[outcome];
}
