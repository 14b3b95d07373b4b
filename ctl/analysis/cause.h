/* SPDX-License-Identifier: GPL-2.0 */
/* Why a transfer failed, as far as the node's facts can confirm it. */
#ifndef ANALYSIS_CAUSE_H
#define ANALYSIS_CAUSE_H

#include "model/result.h"

/* Under this, a job's buffers may not fit. */
#define MEMLOCK_AMPLE_BYTES ((int64_t)4 << 30)

bool fault_is_memlock(const struct node *node, const struct fault *fault);
/* ENOMEM with kexec handover's mark on memory, and no limit to explain it. */
bool fault_is_handover(const struct node *node, const struct fault *fault);
/* It is down to this process's limits or libraries, or to another job, and not to the node. */
bool fault_is_caused_by_job(const struct node *node, const struct fault *fault);
/* It came at the export or the registration of GPU memory. */
bool result_refused(const struct result *result);
/* The exporter refused, on a path where the kernel allows no peer-to-peer DMA. */
bool result_lacks_p2pdma(const struct result *result);
/* The fault's own text, then the cause if one is confirmed, and what was seen of the DMA. */
const char *failure_reason(const struct node *node, const struct result *result);
/* NULL if none is confirmed. */
const char *failure_cause(const struct node *node, const struct result *result);
/* Turns the failure of a way that the node does not offer into a skip, where the other works. */
void results_skip_unoffered(const results *list);

#endif
