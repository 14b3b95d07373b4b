/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a program or a function in a child process. No child outlives us. */
#ifndef SYS_SUBPROCESS_H
#define SYS_SUBPROCESS_H

#include <signal.h>
#include <sys/types.h>

#include "util/text.h"

struct subprocess {
	/* One of these two: a command line, or a function. */
	const strings *program;
	void (*run)(void *shared, void *data);
	void *data; /* passed to every callback in this struct */
	/* For @run: which descriptors the child keeps, with 0 for standard input. NULL keeps all.
	 */
	bool (*keeps_fd)(int fd, void *data);

	const sigset_t *signal_mask; /* the child's; NULL for our own */

	/* The rest is for subprocess_run(). */
	size_t shared_bytes; /* zeroed memory that both processes see */
	int64_t timeout_ns;
	/* true restarts the time-out; may be NULL */
	bool (*made_progress)(const void *shared, void *data);
	int64_t reap_ns; /* how long to wait for a killed child, which may be stuck in a driver */
	bool captures; /* capture its output instead of discarding it */
};

enum subprocess_cause {
	SUBPROCESS_EXITED,
	SUBPROCESS_HUNG,
	SUBPROCESS_CRASHED,
	SUBPROCESS_KILLED, /* by SIGKILL, as from a cgroup that is out of memory */
	SUBPROCESS_NOT_STARTED,
};

struct subprocess_end {
	enum subprocess_cause cause;
	int status; /* as a shell gives it */
	int signal; /* the signal that ended it, or 0 */
	int err; /* for SUBPROCESS_NOT_STARTED */
	const char
		*reading; /* for a hung one with @keeps_fd: the file that it opened last, or NULL */
	const char *out, *messages; /* what was captured of its standard output and error */
	void *shared; /* NULL if it did not start */
};

/*
 * Returns the child's pid, or -errno. The child gets @orphan_signal if we die. An @out or @err of
 * -1 discards that output.
 */
pid_t subprocess_start(const struct subprocess *child, int out, int err, int orphan_signal);
/*
 * Runs the child and waits for it, or kills it at the time limit. Call subprocess_free()
 * afterwards.
 */
struct subprocess_end subprocess_run(const struct subprocess *child);
void subprocess_free(const struct subprocess *child, struct subprocess_end *end);

#endif
