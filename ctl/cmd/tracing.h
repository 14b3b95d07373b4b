/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing as three commands use it: peermem trace, peermem test and test --trace. */
#ifndef CMD_TRACING_H
#define CMD_TRACING_H

#include "active/tracing.h"
#include "cmd/common.h"

/* --callback */
extern const struct option_spec callback_option[];

/* Gives NULL, or why nothing can be traced. Exits on a bad --callback. */
const char *tracing_start(struct tracer *tracer, const struct node *node);

#endif
