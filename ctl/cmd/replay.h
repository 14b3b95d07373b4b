/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshots as commands meet them: in a file, and as evidence. */
#ifndef CMD_REPLAY_H
#define CMD_REPLAY_H

#include "model/snapshot/snapshot.h"
#include "rules/rules.h"

/*
 * "-" is standard input. Exits if it cannot. It loses the values that would not be read from a node
 * either, unless it is a plain snapshot and wanted @whole.
 */
struct snapshot *snapshot_open(const char *path, bool whole);
/* Exits unless @path is empty, an earlier snapshot of the same host, or both are redacted. */
void snapshot_check_overwrite(const char *path, const struct evidence *evidence, bool redacted);
/* Exits if @path holds a snapshot; for commands that write something else. */
void snapshot_refuse_as_output(const char *path);
/* Frees @json. Says why, if it returns false. */
bool snapshot_write(const char *path, json_t *json);
/* Without its transfers, as a passive command would have seen the node. */
struct evidence snapshot_evidence(const struct snapshot *snapshot);

#endif
