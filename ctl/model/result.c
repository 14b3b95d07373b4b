// SPDX-License-Identifier: GPL-2.0
#include "model/result.h"

#include <errno.h>
#include <stdio.h>

#include "util/units.h"

int fault_set(struct fault *fault, enum step step, int err, const char *format, ...)
{
	va_list args;

	*fault = (struct fault){ .step = step, .err = err };
	va_start(args, format);
	vsnprintf(fault->text, sizeof(fault->text), format, args);
	va_end(args);
	return err > 0 ? -err : -EIO;
}

int fault_of_peer(struct fault *fault, int err, const char *format, ...)
{
	va_list args;
	int ret;

	va_start(args, format);
	ret = fault_set(fault, STEP_CONNECT, err, "%s", vfmt(format, args));
	va_end(args);
	fault->trouble = TROUBLE_PEER;
	return ret;
}

int fault_unsupported(struct fault *fault, enum step step, const char *why)
{
	fault_set(fault, step, 0, "%s", why);
	fault->unsupported = true;
	return -EOPNOTSUPP;
}

const char *fault_text(const struct fault *fault)
{
	const char *text = fault->err ? fmt("%s: %s", fault->text, errno_text(fault->err)) :
					fault->text;

	if (fault->trouble != TROUBLE_PEER && fault->trouble != TROUBLE_GID)
		text = fmt("%s: %s", step_name(fault->step), text);
	return fmt("%s%s", fault->at_peer ? "the peer reports: " : "", text);
}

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

const char *step_name(enum step step)
{
	static const char *const names[] = {
		"open",	   "allocate", "export",  "register",
		"connect", "complete", "compare", "release",
	};

	return names[step];
}
