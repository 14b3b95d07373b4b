/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a command as if we were not there, but shows us its output. */
#ifndef SYS_RELAY_H
#define SYS_RELAY_H

#include <sys/types.h>

#include "util/text.h"

/* One of the command's two outputs. */
struct relay_output {
	int to; /* where it is passed on */
	void *data;
};

struct relay {
	const strings *program;
	struct relay_output outputs[2];
	size_t piece_bytes;
	char *(*room)(void *data); /* for a piece of that size */
	void (*take)(void *data, size_t len);
	/* The rest is private. */
	int from[2], signals;
	pid_t pid;
};

/* Returns the command's pid, or -errno. It inherits our standard input and other descriptors. */
pid_t relay_start(struct relay *relay);
/* Passes on output and signals until the command ends. Returns its status, as a shell gives it. */
int relay_wait(struct relay *relay);

#endif
