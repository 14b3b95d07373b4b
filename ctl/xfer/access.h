/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Narrows down a failed transfer between two GPU buffers. That failure does not show whether the
 * read or the write failed, or in which buffer. Transfers to and from host memory do.
 */
#ifndef XFER_ACCESS_H
#define XFER_ACCESS_H

#include "xfer/transfer.h"

/*
 * Sets @dma's access and shift. It updates @progress at each step, so that the watchdog sees
 * progress.
 */
void access_check(const struct transfer *failed, struct dma_evidence *dma, struct fault *progress);
/* Repeats the read or the write that failed, on a new region, so that the kernel logs it. */
void access_repeat(struct nic *nic, const struct buffer_spec *spec, enum gpu_access failure,
		   int64_t timeout_ns, struct fault *progress);

#endif
