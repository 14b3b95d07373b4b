/* SPDX-License-Identifier: GPL-2.0 */
/* The rdma_cm kind of channel. */
#ifndef XFER_MAILBOX_H
#define XFER_MAILBOX_H

#include "xfer/channel.h"

/* For a mailbox whose cm is resolved, or is a request that was taken. */
int mailbox_open(struct mailbox *box, bool accept, struct fault *fault);
void mailbox_close(struct mailbox *box);
int mailbox_write(struct mailbox *box, const void *data, size_t bytes, struct fault *fault);
/* What is there already, up to @bytes; returns how much. */
int mailbox_take(struct mailbox *box, void *data, size_t bytes, struct fault *fault);
int mailbox_wait(struct mailbox *box, int wanted, int wake_fd, int timeout_ms);

/* Readies a channel, of either kind, that has just been connected. */
void channel_adopt(struct channel *channel);

#endif
