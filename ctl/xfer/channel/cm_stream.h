/* SPDX-License-Identifier: GPL-2.0 */
/* The rdma_cm kind of channel. */
#ifndef XFER_CHANNEL_CM_STREAM_H
#define XFER_CHANNEL_CM_STREAM_H

#include "xfer/channel/channel.h"

/* Connects @stream after cm_resolve(), or with @accept after cm_take_request(). */
int cm_stream_open(struct cm_stream *stream, bool accept, struct fault *fault);
void cm_stream_close(struct cm_stream *stream);
int cm_stream_write(struct cm_stream *stream, const void *data, size_t bytes, struct fault *fault);
/* Reads up to @bytes without waiting. Returns how many, or -errno. */
int cm_stream_take(struct cm_stream *stream, void *data, size_t bytes, struct fault *fault);
int cm_stream_wait(struct cm_stream *stream, int wanted, int wake_fd, int timeout_ms);

/* Sets the addresses and socket options of a newly connected channel, of either kind. */
void channel_init_connected(struct channel *channel);

#endif
