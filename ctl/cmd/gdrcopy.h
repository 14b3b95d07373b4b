/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the gdrcopy check on each GPU under the watchdog. */
#ifndef CMD_GDRCOPY_H
#define CMD_GDRCOPY_H

#include "cmd/prove.h"
#include "model/gdrcopy.h"

/* Unless @only is empty, just the GPUs nearest to those ports. */
gdrcopy_results check_gdrcopy(const routes *gpus, const rdma_ports *only,
			      const struct prove_options *options);

#endif
