/* SPDX-License-Identifier: GPL-2.0 */
/* From facts to findings and verdicts. Rules open no file, read no clock and print nothing. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include "model/preflight.h"
#include "rules/catalog.h"

struct diagnosis *diagnose(const struct evidence *evidence);

/* Only the findings from the transfers that the command ran, not from the state of the node. */
struct diagnosis *diagnose_transfers(const struct evidence *evidence);

/* Why nvidia-peermem and gdr.ko are not loaded. */
struct diagnosis *diagnose_loading(const struct evidence *evidence);

/* Only GPUDirect Storage, whose verdict takes the place of GPUDirect's. */
struct diagnosis *diagnose_storage(const struct evidence *evidence);
/* What would stop working after a reboot. Also fills in the commands that prevent it. */
struct diagnosis *diagnose_preflight(const struct evidence *evidence, struct preflight *preflight);
/* @questions has bits of enum question. */
struct diagnosis *diagnose_for(unsigned int questions, const struct evidence *evidence);

#endif
