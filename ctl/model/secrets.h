/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps passwords and keys out of the model. A value stays only if gdr knows its setting, or if it
 * is a plain number or a boolean. Any other becomes HIDDEN, and only its name is left.
 */
#ifndef MODEL_SECRETS_H
#define MODEL_SECRETS_H

#include "model/node.h"

#define HIDDEN "[hidden]"

/* Calling this a second time changes nothing. */
void node_hide_secrets(struct node *node);
/* @value, or HIDDEN, for a variable of the environment or of nccl.conf. */
const char *variable_value(const char *name, const char *value);
/* Whether any part of @value was hidden. */
bool value_is_hidden(const char *value);
/* Whether it is a number, perhaps with a unit, or a word such as "on" or "false". */
bool value_is_plain(const char *value);
/* The parameters on @cmdline that affect RDMA. */
const char *cmdline_for_rdma(const char *cmdline);

#endif
