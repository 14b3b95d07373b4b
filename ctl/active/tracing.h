/* SPDX-License-Identifier: GPL-2.0 */
/* Describes the results of a trace in words. */
#ifndef ACTIVE_TRACING_H
#define ACTIVE_TRACING_H

#include "analysis/reg_tracker.h"
#include "trace/tracer.h"

/* The modules whose callbacks are probed. */
const char *tracing_subjects(const struct tracer *tracer, const char *if_none);
/* The loaded modules that are clients, or may be, and are not traced. */
strings tracing_omissions(const struct tracer *tracer);
/* Explains why the registration @last was refused. @last is NULL if no client saw it. */
const char *tracing_explain(const struct tracer *tracer, const struct registration *last,
			    bool complete);

#endif
