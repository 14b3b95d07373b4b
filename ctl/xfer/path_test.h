/* SPDX-License-Identifier: GPL-2.0 */
/* Verified write, read and send on one port, in one kind of memory. */
#ifndef XFER_PATH_TEST_H
#define XFER_PATH_TEST_H

#include "xfer/transfer.h"

struct path_test_spec {
	struct nic_spec nic;
	struct buffer_spec buffer;
	size_t bytes;
	int64_t timeout_ns;
};

/*
 * Shared with a child process, so it holds no pointer. ops[current].fault.step shows the progress.
 */
struct path_test {
	int current;
	char provider[PROVIDER_BYTES];
	struct {
		bool done, passed;
		double gbps;
		struct fault fault;
	} ops[NR_OPS];
	struct dma_evidence dma; /* applies to every operation whose transfer failed */
	struct fault access_progress; /* only lets the watchdog see access_check()'s progress */
};

/*
 * Tries every operation, each on new queue pairs, since a failure leaves them in the error state.
 */
void path_test_run(const struct path_test_spec *spec, struct path_test *test);
/*
 * Repeats the failed access on a new region of GPU memory, so that the IOMMU logs its fault again.
 */
void path_test_provoke_fault(const struct path_test_spec *spec, struct path_test *test);
/* Whether some operation failed with a fault that @matches. */
bool path_test_failed(const struct path_test *test, bool (*matches)(const struct fault *fault));
/* Ends every operation that is not done with @fault. */
void path_test_abandon(struct path_test *test, const struct fault *fault);

#endif
