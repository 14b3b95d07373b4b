/* SPDX-License-Identifier: GPL-2.0 */
/*
 * rping's protocol. The client advertises a buffer, which the server reads; then another, into
 * which the server writes the text back.
 */
#ifndef XFER_WIRE_RPING_H
#define XFER_WIRE_RPING_H

#include "xfer/channel/channel.h"

#define PING_BYTES_MIN 26
#define PING_BYTES_MAX 65535

struct pinger {
	struct channel *channel;
	struct region region;
	size_t bytes;
};

int pinger_open(struct pinger *pinger, struct channel *channel, size_t bytes, struct fault *fault);
void pinger_close(struct pinger *pinger);
/* Sends one ping and compares every byte. @text is the reply, valid until the next ping. */
int ping_send(struct pinger *pinger, int64_t number, const char **text, struct fault *fault);
/* Serves one ping. Returns 1, 0 if the client has disconnected, or -errno. */
int ping_answer(struct pinger *pinger, const char **text, struct fault *fault);

#endif
