/* SPDX-License-Identifier: GPL-2.0 */
/* Finds settings that NCCL reads differently from what their author intended. */
#ifndef ANALYSIS_LIBS_NCCL_SYNTAX_H
#define ANALYSIS_LIBS_NCCL_SYNTAX_H

#include "model/node.h"

/* What is wrong with how a setting is written, or NULL. Such a line gets no second finding. */
const char *nccl_line_mistake(const struct node *node, const struct setting *setting);
/* The same check for one line of a file, without regard to the other lines. */
const char *nccl_spelling_mistake(const struct setting *setting);

#endif
