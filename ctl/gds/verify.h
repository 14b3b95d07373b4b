/* SPDX-License-Identifier: GPL-2.0 */
/* A read and a write, with every byte compared and the route confirmed. */
#ifndef GDS_VERIFY_H
#define GDS_VERIFY_H

#include "gds/job.h"

struct gds_verification {
	struct gds_job job;
	enum gds_transfer transfer;
	struct gds_file *source; /* read from */
	struct gds_file *sink; /* written to; may be @source, or NULL for the reason in @no_write */
	struct fault no_write;
	bool overwrite_source; /* fill @source with the pattern before reading it */
};

/* Adds the read's result and the write's. It works in a child process. */
void gds_verify(const struct gds_verification *verification, struct gds_run *run);

#endif
