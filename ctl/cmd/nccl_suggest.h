/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl nccl --suggest`: rereads nccl.conf, and prints or saves a better one. */
#ifndef CMD_NCCL_SUGGEST_H
#define CMD_NCCL_SUGGEST_H

#include "cmd/options.h"

/* @output may be NULL. Returns the exit status. */
int suggest_nccl_conf(const struct invocation *cli, const char *output);

#endif
