/* SPDX-License-Identifier: GPL-2.0 */
/* Runs planned paths under the watchdog. */
#ifndef CMD_PROVE_H
#define CMD_PROVE_H

#include "analysis/plan.h"
#include "cmd/common.h"

#define PROVE_TIMEOUT_S 30

struct prove_options {
	int64_t bytes, timeout_s;
	bool force; /* use busy GPUs and ports too */
	bool bandwidth; /* also measure each path that passes, into evidence->judgements */
	bool latency; /* and then its latency too */
	int64_t threshold;
	struct tracer *tracer; /* explains refused registrations; may be NULL */
};

results prove_paths(struct evidence *evidence, const test_paths *paths,
		    const struct prove_options *options);
/* Every path, with bandwidth and latency, as a snapshot has them. */
results prove_and_measure(struct evidence *evidence, bool force);
/* Exits where a passive command's --test or --force makes no sense. */
void check_test_options(bool with_tests, bool force);
/* Writes that fill a port of that kind, verified afterwards. */
struct run_spec prove_bandwidth_spec(const struct rdma_port *port, int64_t bytes,
				     int64_t duration_ms);
int64_t prove_default_bytes(const struct node *node);
int prove_exit_status(const results *list, const struct diagnosis *diagnosis);

#endif
