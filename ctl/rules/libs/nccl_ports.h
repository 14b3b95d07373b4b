/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RULES_LIBS_NCCL_PORTS_H
#define RULES_LIBS_NCCL_PORTS_H

#include "rules/rule.h"

/* Describes how @setting stops NCCL from starting or from using RDMA; NULL if it does not. */
const char *nccl_fatal_effect(const struct rule_context *ctx, const struct setting *setting);

#endif
