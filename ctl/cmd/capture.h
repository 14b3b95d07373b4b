/* SPDX-License-Identifier: GPL-2.0 */
/* From evidence to a snapshot, and from that to a redacted one. */
#ifndef CMD_CAPTURE_H
#define CMD_CAPTURE_H

#include "cmd/options.h"
#include "model/snapshot/snapshot.h"
#include "rules/rules.h"

/* The snapshot that @evidence replays, or else a new one without transfers. */
struct snapshot *snapshot_take(const struct invocation *cli, const struct evidence *evidence);
void snapshot_add_results(struct snapshot *snapshot, const results *list);
/* Knows the names by which that node can be recognised. */
struct redactor *redactor_for(const struct invocation *cli, const struct evidence *evidence);
/* Exits if it cannot. */
struct snapshot *snapshot_redacted(const struct snapshot *snapshot, struct redactor *redactor);

#endif
