// SPDX-License-Identifier: GPL-2.0
#include "model/snapshot/snapshot.h"

results snapshot_results(const struct snapshot *snapshot, const routes *gpus)
{
	results list = { 0 };

	list_each(saved, &snapshot->results) {
		list_each(route, gpus)
			if (route->gpu->pci == saved->gpu)
				saved->result.route = route;
		list_add(&list, &saved->result);
	}
	return list;
}
