/* SPDX-License-Identifier: GPL-2.0 */
/* Lines that do not mean to NCCL what they meant to their author. */
#ifndef ANALYSIS_LIBS_NCCL_SYNTAX_H
#define ANALYSIS_LIBS_NCCL_SYNTAX_H

#include "model/node.h"

/* What is wrong with how a setting is written, or NULL. Such a line gets no second finding. */
const char *nccl_line_mistake(const struct node *node, const struct setting *setting);
/* The same for a line of a file by itself, whatever other lines say. */
const char *nccl_spelling_mistake(const struct setting *setting);

#endif
