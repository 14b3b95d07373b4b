/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the gdrcopy check on each GPU under the watchdog. */
#ifndef ACTIVE_GDRCOPY_H
#define ACTIVE_GDRCOPY_H

#include "active/test.h"
#include "model/gdrcopy.h"

/* If @only is not empty, checks only the GPUs whose nearest port is in it. */
gdrcopy_results test_gdrcopy(const routes *gpus, const rdma_ports *only,
			     const struct test_options *options);

#endif
