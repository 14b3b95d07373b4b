/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A subscription to gdr.ko's events. It remembers each device's name and GIDs, to show what
 * changed.
 */
#ifndef TRACE_EVENTS_H
#define TRACE_EVENTS_H

#include <uapi/gdr.h>

#include "model/event.h"

struct event_feed {
	int fd;
	size_t record_bytes;
	struct remembered_device *devices;
};

/* Gives 0 or -errno. */
int feed_open(struct event_feed *feed);
/*
 * Waits up to @timeout_ms for an event. The event's strings are in the pool; the feed's state is
 * not.
 */
bool feed_next(struct event_feed *feed, struct event *event, int timeout_ms);
void feed_close(struct event_feed *feed);

#endif
