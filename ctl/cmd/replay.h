/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and writes snapshot files, and turns a snapshot into evidence. */
#ifndef CMD_REPLAY_H
#define CMD_REPLAY_H

#include "model/snapshot/snapshot.h"
#include "rules/rules.h"

/*
 * "-" is standard input. Exits on failure. Removes possible secrets, as collecting from a node
 * does, unless @whole is set and the snapshot is not redacted.
 */
struct snapshot *snapshot_open(const char *path, bool whole);
/* The same, but on failure it returns NULL and sets @problem to a message. */
struct snapshot *snapshot_try(const char *path, bool whole, const char **problem);
/*
 * Exits unless @path is safe to overwrite: it is missing or empty, it holds an earlier snapshot of
 * the same host, or both snapshots are redacted.
 */
void snapshot_check_overwrite(const char *path, const struct evidence *evidence, bool redacted);
/* Exits if @path holds a snapshot; for commands that write something else. */
void snapshot_refuse_as_output(const char *path);
/* Frees @json. On failure, prints the reason and returns false. */
bool snapshot_write(const char *path, json_t *json);
/* Returns the node as a passive command would have seen it, without test results. */
struct evidence snapshot_evidence(const struct snapshot *snapshot);

#endif
