// SPDX-License-Identifier: GPL-2.0
#include "model/health.h"

bool finding_drains(const struct finding *finding)
{
	return finding->severity == SEV_FAIL && finding->scope == SCOPE_NODE;
}

enum health_state health_state(const struct health *health)
{
	const struct diagnosis *diagnosis = health->diagnosis;

	if (!diagnosis)
		return HEALTH_UNKNOWN;
	list_each(finding, &diagnosis->findings)
		if (finding_drains(finding))
			return HEALTH_FAIL;
	if (health->problems.len || diagnosis->rdma == VERDICT_UNKNOWN ||
	    diagnosis->gpudirect == VERDICT_UNKNOWN)
		return HEALTH_UNKNOWN;
	return diagnosis_count(diagnosis, SEV_FAIL) || diagnosis_count(diagnosis, SEV_WARN) ?
		       HEALTH_WARN :
		       HEALTH_OK;
}

const char *health_state_name(enum health_state state)
{
	static const char *const names[] = { "ok", "warn", "unknown", "fail" };

	return names[state];
}
