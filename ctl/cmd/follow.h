/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that follow a stream share: when to stop, and how to print. */
#ifndef CMD_FOLLOW_H
#define CMD_FOLLOW_H

#include "cmd/common.h"
#include "render/streams/streams.h"

#define FOLLOW_WAIT_MS 50

extern const struct option_spec duration_option[];

/* Starts the clock of --duration, and catches Ctrl-C. */
struct stream_style follow_begin(const struct invocation *cli, const struct node *node);
/* Flushes the output. Returns false when it is time to stop. */
bool follow_should_continue(void);

#endif
