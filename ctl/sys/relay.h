/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command as if we were not there, and gives an observer a copy of its output. */
#ifndef SYS_RELAY_H
#define SYS_RELAY_H

#include <stdio.h>
#include <sys/types.h>

#include "util/text.h"

#define RELAY_PIECE_MAX 65536

/* What the observer reads. @len bytes of output follow it. */
struct relay_message {
	int output; /* 0 or 1; or -1 for the last message */
	int len;
	int status; /* in the last message: the command's, as a shell gives it */
};

struct relay {
	const strings *program;
	int out; /* where the command's standard output goes */
	/*
	 * Runs in a process of its own, with all signals blocked. So the command runs on if it
	 * crashes or hangs. @feed has the messages.
	 */
	void (*observe)(FILE *feed, pid_t command, const void *data);
	const void *data;
	int observer_out; /* its standard output */
};

/*
 * Passes on output and signals until the command and the observer have ended. Returns the command's
 * exit status, or -errno if it could not be started. If a signal ended it, that signal ends us.
 */
int relay_run(const struct relay *relay);

#endif
