/* SPDX-License-Identifier: GPL-2.0 */
/* An nccl.conf for this node. It sets only what NCCL would not get right by itself. */
#ifndef RULES_NCCL_SUGGEST_H
#define RULES_NCCL_SUGGEST_H

#include "model/route.h"

/* A file as it is now, secrets and all. */
struct nccl_file {
	const char *path, *text;
	nccl_settings settings;
};

/*
 * The lines of @file, with ours before them and its mistakes mended. Without @file, as for a
 * snapshot, the model's settings take its place.
 */
strings nccl_suggest(const struct node *node, const routes *gpus, const struct nccl_file *file);
/* NCCL_IB_HCA's value for the ports that serve jobs; NULL if there are none. */
const char *nccl_suggest_hca(const struct node *node, const routes *gpus);

#endif
