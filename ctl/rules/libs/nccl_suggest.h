/* SPDX-License-Identifier: GPL-2.0 */
/* Mends an nccl.conf: it changes the lines that a finding blames, and adds what the node needs. */
#ifndef RULES_LIBS_NCCL_SUGGEST_H
#define RULES_LIBS_NCCL_SUGGEST_H

#include "rules/rules.h"

/* A file as it is now, secrets and all. */
struct nccl_file {
	const char *path, *text;
	setting_list settings;
};

struct nccl_suggestion {
	strings lines;
	strings notes; /* for the user, not for the file */
};

/* Without @file, as for a snapshot, the node's saved settings take its place. */
struct nccl_suggestion nccl_suggest(const struct evidence *evidence, const struct nccl_file *file);

#endif
