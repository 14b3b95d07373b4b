/* SPDX-License-Identifier: GPL-2.0 */
/* Which route a transfer really took. */
#ifndef GDS_COUNTERS_H
#define GDS_COUNTERS_H

#include "gds/job.h"

struct gds_counters {
	struct fact nvfs_mib;
	bool has_requests;
	struct cufile_counts requests;
};

struct nvfs_counters gds_nvfs_counters(void);
/* Reads the current read counters, or with @write the write counters. */
struct gds_counters gds_counters_read(const struct gds_engine *engine, bool write);
/*
 * Sets the route and its basis from what was counted since @before, for result->bytes of @file.
 * A transfer that should have been direct and was not is a fault.
 */
int gds_confirm_route(const struct gds_engine *engine, const struct gds_counters *before,
		      const struct gds_file *file, struct gds_result *result);

#endif
