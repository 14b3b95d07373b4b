/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TCP connections that have not yet sent a greeting. They wait side by side, so a port scanner or
 * an idle connection neither delays a client nor is taken for one.
 */
#ifndef XFER_CHANNEL_PENDING_CLIENTS_H
#define XFER_CHANNEL_PENDING_CLIENTS_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

#define PENDING_MAX 1024

/* The oldest is first. */
struct pending_clients {
	size_t len;
	struct pollfd waiting[PENDING_MAX];
	int64_t deadline_ns[PENDING_MAX];
};

/* Accepts a connection from @listening_fd. If the list is full, the oldest is closed. */
void pending_accept(struct pending_clients *pending, int listening_fd, int64_t timeout_ns);
/*
 * Returns a connection whose greeting has arrived, or -1. Closes those that hung up or timed out.
 */
int pending_take_greeted(struct pending_clients *pending);
void pending_close(struct pending_clients *pending);

#endif
