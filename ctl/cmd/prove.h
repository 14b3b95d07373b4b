/* SPDX-License-Identifier: GPL-2.0 */
/* Runs planned paths under the watchdog. */
#ifndef CMD_PROVE_H
#define CMD_PROVE_H

#include "analysis/plan.h"
#include "cmd/common.h"

struct prove_options {
	int64_t bytes, timeout_s;
	bool force; /* use busy GPUs and ports too */
	bool bandwidth; /* also measure each path that passes, into evidence->judgements */
	int64_t threshold;
};

results prove_paths(struct evidence *evidence, const test_paths *paths,
		    const struct prove_options *options);

#endif
