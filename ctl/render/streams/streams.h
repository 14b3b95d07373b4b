/* SPDX-License-Identifier: GPL-2.0 */
/* Traces and events: one line of text or JSON for each record, as it arrives. */
#ifndef RENDER_STREAMS_STREAMS_H
#define RENDER_STREAMS_STREAMS_H

#include <jansson.h>

#include "model/event.h"
#include "model/node.h"
#include "model/trace.h"

struct stream_style {
	const struct node *node;
	bool json;
	int64_t clock_offset_ns; /* from CLOCK_MONOTONIC to the time of day */
};

/* @format is strftime's; microseconds follow it. */
const char *stream_time(const struct stream_style *style, int64_t monotonic_ns, const char *format);
json_t *stream_line(const struct stream_style *style, int64_t monotonic_ns, const char *kind);
/* Prints and frees @line. */
void stream_emit(json_t *line);
void stream_lost(const struct stream_style *style, int64_t time_ns, int64_t lost,
		 const char *format);

void print_event(const struct stream_style *style, const struct event *event);
/* @r is NULL for a region that began before the trace, and for the GPU driver's calls. */
void print_call(const struct stream_style *style, const struct call *call,
		const struct registration *r);
/* @client is NULL when that module's probes have gone. */
void print_probes(const struct stream_style *style, const struct call *call,
		  const struct traced_client *client);
void print_trace_summary(const struct stream_style *style, const struct trace_totals *totals,
			 const struct registration *open, size_t nr_open);

#endif
