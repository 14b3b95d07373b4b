/* SPDX-License-Identifier: GPL-2.0 */
/* cuFile in this process, with compatibility mode forbidden. Call it in a child. */
#ifndef GDS_DRIVER_H
#define GDS_DRIVER_H

#include "gds/file.h"
#include "model/storage.h"
#include "sys/cufile.h"

/* Returns the library, or NULL. If it is not installed, the fault is "unsupported". */
const struct cufile_lib *gds_driver_open(const struct storage *storage, struct fault *fault);
void gds_driver_close(const struct cufile_lib *cufile);
int gds_driver_register(const struct cufile_lib *cufile, struct gds_file *file,
			struct fault *fault);
/* Fills @fault for a @call that returned @code, quoting the first error in cuFile's log. */
int gds_driver_fault(struct fault *fault, enum step step, const char *call, int code);

#endif
