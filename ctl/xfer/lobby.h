/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TCP connections that have not yet sent a greeting. They wait side by side, so a port scanner or
 * an idle connection neither delays a client nor is taken for one.
 */
#ifndef XFER_LOBBY_H
#define XFER_LOBBY_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

#define LOBBY_MAX 1024

/* The oldest is first. */
struct lobby {
	size_t len;
	struct pollfd waiting[LOBBY_MAX];
	int64_t deadline_ns[LOBBY_MAX];
};

/* Takes a connection from @listening_fd. If the lobby is full, the oldest is closed. */
void lobby_admit(struct lobby *lobby, int listening_fd, int64_t timeout_ns);
/* A connection whose greeting is there to read, or -1. Closes those that left or are overdue. */
int lobby_take_greeted(struct lobby *lobby);
void lobby_close(struct lobby *lobby);

#endif
