/* SPDX-License-Identifier: GPL-2.0 */
/* The results of `gdrctl gds verify` and `gdrctl gds bench`. */
#ifndef MODEL_GDS_RUN_H
#define MODEL_GDS_RUN_H

#include "model/gds.h"
#include "model/result.h"

/* The first three are numbered as gdsio's -x. */
enum gds_transfer { TRANSFER_CUFILE, TRANSFER_HOST, TRANSFER_STAGED, TRANSFER_P2PMEM };

/* It holds no pointer, so that it can come from a child process. */
struct gds_result {
	enum gds_transfer transfer;
	bool write, random;
	enum outcome outcome;
	struct fault fault; /* for a skip or a failure */
	enum gds_route route;
	char basis[240]; /* how the route was determined, or why it could not be */
	int64_t bytes, verified_bytes, operations;
	int64_t elapsed_ns, waited_ns, cpu_ns;
};

struct gds_run {
	const char *path, *device;
	const char *note; /* which file was used, where that may surprise; or NULL */
	int64_t threads, io_bytes, dataset_bytes;
	int64_t ceiling_mbps, host_ceiling_mbps; /* 0 if not known */
	LIST(struct gds_result) results;
};

/* The data is correct, but the transfer could not be confirmed to be direct. */
static inline bool gds_unconfirmed(const struct gds_result *result)
{
	return result->outcome == OUTCOME_PASS && result->route == GDS_UNKNOWN;
}

#endif
