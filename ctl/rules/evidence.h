/* SPDX-License-Identifier: GPL-2.0 */
/* All that rules can look at: the node, and what a command did on it. */
#ifndef RULES_EVIDENCE_H
#define RULES_EVIDENCE_H

#include "model/counters.h"
#include "model/expect.h"
#include "model/finding.h"
#include "model/gds.h"
#include "model/mapping.h"
#include "model/run.h"

struct evidence {
	const struct node *node;
	routes routes;
	/* The rest is empty unless the command did that. */
	results results;
	judgements judgements;
	const struct watch *watch;
	const struct nccl_log *nccl_log;
	silences silences;
	strings site_mistakes; /* what is wrong with the site file */
	const struct run *run;
	const struct rxe_attempt *rxe;
	mappings mappings;
	const struct snapshot *snapshot; /* that @node was replayed from */
	const struct comparison *comparison;
	const struct preflight *preflight;
	const struct gds_plan *gds;
	expectations expected;
};

#endif
