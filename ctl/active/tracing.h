/* SPDX-License-Identifier: GPL-2.0 */
/* Says what a trace showed. */
#ifndef ACTIVE_TRACING_H
#define ACTIVE_TRACING_H

#include "analysis/reg_tracker.h"
#include "trace/tracer.h"

/* The modules whose callbacks are probed. */
const char *tracing_subjects(const struct tracer *tracer, const char *if_none);
/* Why the registration that @last was, or that no client saw if it is NULL, was refused. */
const char *tracing_explain(const struct tracer *tracer, const struct registration *last,
			    bool complete);

#endif
