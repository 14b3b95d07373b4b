/* SPDX-License-Identifier: GPL-2.0 */
/* Corrects an nccl.conf: changes the lines that a finding blames, and adds what the node needs. */
#ifndef RULES_LIBS_NCCL_SUGGEST_H
#define RULES_LIBS_NCCL_SUGGEST_H

#include "rules/rules.h"

/* The current contents of a file, with no secrets removed. */
struct nccl_file {
	const char *path, *text;
	setting_list settings;
};

struct nccl_suggestion {
	strings lines;
	strings notes; /* for the user, not for the file */
};

/* If @file is NULL, as with a snapshot, the node's saved settings are used instead. */
struct nccl_suggestion nccl_suggest(const struct evidence *evidence, const struct nccl_file *file);

#endif
