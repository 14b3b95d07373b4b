/* SPDX-License-Identifier: GPL-2.0 */
/* Text for transfer results, shared by all output formats. */
#ifndef RENDER_RESULTS_H
#define RENDER_RESULTS_H

#include "model/result.h"

/* Port, GPU, memory, each operation's outcome and the bytes verified, for the path at @first. */
strings results_row(const results *list, size_t first);
/* The remark after each verdict, such as "verified on 2 of 2 GPUs". */
const char *results_rdma_remark(const results *list);
const char *results_gpudirect_remark(const struct node *node, const results *list);

#endif
