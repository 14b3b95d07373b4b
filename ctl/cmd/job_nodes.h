/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the facts of the nodes that a log is about. */
#ifndef CMD_JOB_NODES_H
#define CMD_JOB_NODES_H

#include "analysis/job/scene.h"
#include "cmd/options.h"

/* From --sysroot or --from, or else this node if the log is its own. Exits on bad input. */
job_nodes job_nodes_find(const struct invocation *cli, const struct job_log *log);

#endif
