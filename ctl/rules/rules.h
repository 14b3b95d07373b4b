/* SPDX-License-Identifier: GPL-2.0 */
/* From facts to findings and verdicts. Rules open no file, read no clock and print nothing. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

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

struct diagnosis *diagnose(const struct evidence *evidence);

/* Only what the command's own doing showed, and not the state of the node. */
struct diagnosis *diagnose_transfers(const struct evidence *evidence);

/* Why nvidia-peermem and gdr.ko are not loaded. */
struct diagnosis *diagnose_loading(const struct evidence *evidence);

/* Only GPUDirect Storage, whose verdict takes the place of GPUDirect's. */
struct diagnosis *diagnose_storage(const struct evidence *evidence);
/* Every rule, by id. */
explanations rules_explained(void);

#endif
