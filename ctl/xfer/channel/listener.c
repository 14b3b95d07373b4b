// SPDX-License-Identifier: GPL-2.0
/* Waiting for clients, over TCP and rdma_cm at once. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "sys/process.h"
#include "util/units.h"
#include "xfer/channel/cm_stream.h"
#include "xfer/channel/pending_clients.h"

/* A whole fleet may connect at once. The kernel lowers this to net.core.somaxconn. */
#define BACKLOG 65536
#define POLL_MS 200

static int family_slot(const struct sockaddr_storage *endpoint)
{
	return endpoint->ss_family == AF_INET6;
}

static int listen_tcp(int *fd, const struct sockaddr_storage *at, struct fault *fault)
{
	const int on = 1;
	int err;

	*fd = socket(at->ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (*fd >= 0) {
		setsockopt(*fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		setsockopt(*fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on));
		if (!bind(*fd, (const struct sockaddr *)at, sockaddr_size(at)) &&
		    !listen(*fd, BACKLOG))
			return 0;
	}
	err = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	return fault_set(fault, STEP_OPEN, err, "cannot listen on %s", sockaddr_text(at));
}

static int listen_cm(struct listener *listener, const struct sockaddr_storage *at,
		     struct fault *fault)
{
	struct cm *cm = &listener->cms[family_slot(at)];
	int ret = cm_listen(cm, at, listener->timeout_ns, fault);

	if (ret)
		cm_close(cm);
	return ret;
}

int listener_open(struct listener *listener, const struct channel_options *options, int over,
		  int needed, struct fault *fault)
{
	struct fault ignored;
	int ret, have = 0;
	socket_addresses all;

	*listener = (struct listener){ .fds = { -1, -1 },
				       .pending = pool_new(struct pending_clients),
				       .timeout_ns = options->timeout_ns };
	ret = sockaddr_resolve(options->host, options->port, &all, fault);
	if (ret)
		return ret;
	list_each(at, &all) {
		int slot = family_slot(at);

		for (int kind = OVER_TCP; kind <= OVER_CM; kind++) {
			struct fault *where = kind == needed ? fault : &ignored;

			if (!(over & kind) || (kind == OVER_TCP ? listener->fds[slot] >= 0 :
								  !!listener->cms[slot].id))
				continue;
			ret = kind == OVER_TCP ? listen_tcp(&listener->fds[slot], at, where) :
						 listen_cm(listener, at, where);
			/*
			 * An address family may be disabled. But if the port is in use, some
			 * clients would reach another server.
			 */
			if (ret == -EADDRINUSE && kind == needed)
				return ret;
			have |= ret ? 0 : kind;
		}
	}
	return have & needed ? 0 : -EIO;
}

static int accept_cm(struct cm *from, struct channel *channel, struct fault *fault)
{
	struct cm_stream *stream = channel->cm_stream = pool_new(struct cm_stream);
	int ret = cm_take_request(from, &stream->cm, fault);

	ret = ret ? ret : cm_stream_open(stream, true, fault);
	if (!ret)
		channel_init_connected(channel);
	return ret;
}

int listener_accept(struct listener *listener, struct channel *channel, struct fault *fault)
{
	struct pollfd fds[4 + PENDING_MAX];
	struct pending_clients *pending = listener->pending;

	*channel = (struct channel){ .fd = -1,
				     .listener = listener,
				     .timeout_ns = listener->timeout_ns };
	for (int i = 0; i < 2; i++) {
		fds[i] = (struct pollfd){ listener->fds[i], POLLIN };
		fds[2 + i] = (struct pollfd){ listener->cms[i].id ? listener->cms[i].events->fd :
								    -1,
					      POLLIN };
	}
	while (!interrupted() && !(listener->deadline_ns && clock_ns() > listener->deadline_ns)) {
		channel->fd = pending_take_greeted(pending);
		if (channel->fd >= 0) {
			channel_init_connected(channel);
			return 0;
		}
		memcpy(fds + 4, pending->waiting, pending->len * sizeof(*fds));
		if (poll(fds, 4 + pending->len, POLL_MS) <= 0)
			continue;
		for (int i = 0; i < 2; i++) {
			if (fds[i].revents)
				pending_accept(pending, fds[i].fd, listener->timeout_ns);
			if (fds[2 + i].revents)
				return accept_cm(&listener->cms[i], channel, fault);
		}
	}
	return -EINTR;
}

struct cm *listener_cm(const struct channel *channel)
{
	return &channel->listener->cms[family_slot(&channel->local)];
}

void listener_close(struct listener *listener)
{
	pending_close(listener->pending);
	for (int i = 0; i < 2; i++) {
		if (listener->fds[i] >= 0)
			close(listener->fds[i]);
		cm_close(&listener->cms[i]);
	}
}
