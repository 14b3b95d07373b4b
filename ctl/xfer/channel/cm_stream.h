/* SPDX-License-Identifier: GPL-2.0 */
/* The rdma_cm kind of channel. */
#ifndef XFER_CHANNEL_CM_STREAM_H
#define XFER_CHANNEL_CM_STREAM_H

#include "xfer/channel/channel.h"

/* For a mailbox whose cm is resolved, or is a request that was taken. */
int cm_stream_open(struct cm_stream *stream, bool accept, struct fault *fault);
void cm_stream_close(struct cm_stream *stream);
int cm_stream_write(struct cm_stream *stream, const void *data, size_t bytes, struct fault *fault);
/* What is there already, up to @bytes; returns how much. */
int cm_stream_take(struct cm_stream *stream, void *data, size_t bytes, struct fault *fault);
int cm_stream_wait(struct cm_stream *stream, int wanted, int wake_fd, int timeout_ms);

/* Readies a channel, of either kind, that has just been connected. */
void channel_adopt(struct channel *channel);

#endif
