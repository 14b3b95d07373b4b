/* SPDX-License-Identifier: GPL-2.0 */
/* Tracer setup shared by peermem trace, peermem test and test --trace. */
#ifndef CMD_TRACING_H
#define CMD_TRACING_H

#include "active/tracing.h"
#include "cmd/common.h"

/* --callback */
extern const struct option_spec callback_option[];

/* Returns NULL on success, or why tracing cannot start. Exits on a bad --callback. */
const char *tracing_start(struct tracer *tracer, const struct node *node);
/* The modules that --client names, for struct needs. */
strings tracing_modules(void);

#endif
