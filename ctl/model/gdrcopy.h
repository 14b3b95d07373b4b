/* SPDX-License-Identifier: GPL-2.0 */
/* The gdrcopy result for one GPU. No NIC takes part, so it is separate from the RDMA results. */
#ifndef MODEL_GDRCOPY_H
#define MODEL_GDRCOPY_H

#include "model/result.h"

struct gdrcopy_result {
	const struct gpu *gpu;
	enum outcome outcome;
	const char *step; /* for a failure: open, allocate, pin, map, copy or release */
	const char *reason; /* for a skip or a failure */
	int64_t verified_bytes;
};

typedef LIST(struct gdrcopy_result) gdrcopy_results;

#endif
