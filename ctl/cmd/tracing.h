/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing as three commands use it: peermem trace, peermem test and test --trace. */
#ifndef CMD_TRACING_H
#define CMD_TRACING_H

#include "analysis/reg_tracker.h"
#include "cmd/common.h"
#include "trace/tracer.h"

/* --callback */
extern const struct option_spec callback_option[];

/* Gives NULL, or why nothing can be traced. Exits on a bad --callback. */
const char *tracing_start(struct tracer *tracer, const struct node *node);
/* The modules whose callbacks are probed. */
const char *tracing_subjects(const struct tracer *tracer, const char *if_none);
/* Why the registration that @last was, or that no client saw if it is NULL, was refused. */
const char *tracing_explain(const struct tracer *tracer, const struct registration *last,
			    bool complete);

#endif
