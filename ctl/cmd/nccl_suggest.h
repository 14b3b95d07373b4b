/* SPDX-License-Identifier: GPL-2.0 */
/* `gdrctl nccl --suggest`: rereads nccl.conf, and prints or saves a better one. */
#ifndef CMD_NCCL_SUGGEST_H
#define CMD_NCCL_SUGGEST_H

/* @output may be NULL. Returns the exit status. */
int suggest_nccl_conf(const char *output);

#endif
