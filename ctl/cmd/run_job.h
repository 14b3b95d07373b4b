/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the command of gdrctl why -- COMMAND. */
#ifndef CMD_RUN_JOB_H
#define CMD_RUN_JOB_H

#include "cmd/options.h"
#include "parse/log/reader.h"
#include "rules/evidence.h"

/*
 * Gives its output to @reader, and its processes to @evidence. Returns its exit status, or exits as
 * a shell does if it cannot be started.
 */
int run_job(const struct invocation *cli, struct log_reader *reader, struct evidence *evidence);

#endif
