/* SPDX-License-Identifier: GPL-2.0 */
/* What gdrctl why prints about a log, wherever that came from. */
#ifndef CMD_EXPLAIN_LOG_H
#define CMD_EXPLAIN_LOG_H

#include "cmd/options.h"
#include "parse/log/reader.h"
#include "rules/evidence.h"

/* These two exit on failure. */
struct log_reader *open_log_reader(void);
struct job_log *finish_log_reader(struct log_reader *reader);
/* Returns the exit status. @watched has this node and the job's processes if gdrctl ran the job, or
 * else is NULL. */
int explain_log(const struct invocation *cli, const struct job_log *log,
		const struct evidence *watched);
/* Reads the files first. With @needs_lines, it refuses one without a known line. */
int explain_log_files(const struct invocation *cli, const strings *paths, bool needs_lines);

#endif
