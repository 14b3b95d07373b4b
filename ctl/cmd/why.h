/* SPDX-License-Identifier: GPL-2.0 */
/* gdrctl why, which is also gdrctl nccl --log. */
#ifndef CMD_WHY_H
#define CMD_WHY_H

#include "cmd/options.h"

/* Explains the logs in @paths, and returns the exit status. With @needs_lines, it refuses a file
 * without a known line. */
int explain_logs(const struct invocation *cli, const strings *paths, bool needs_lines);

#endif
