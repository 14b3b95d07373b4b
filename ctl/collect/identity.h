/* SPDX-License-Identifier: GPL-2.0 */
/* The names that identify this node, for --redact. */
#ifndef COLLECT_IDENTITY_H
#define COLLECT_IDENTITY_H

#include "model/node.h"
#include "sys/fs.h"
#include "util/redact.h"

/* If @fs is NULL, only the names in the model are used. */
struct redactor *collect_identity(const struct fs *fs, const struct node *node);

#endif
