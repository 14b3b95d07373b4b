/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Work in a child that may get stuck in the kernel for good. The child holds none of our output
 * descriptors, and while one is stuck no other is started.
 */
#ifndef SYS_ERRAND_H
#define SYS_ERRAND_H

#include "util/text.h"

#define ERRAND_ANSWER_MAX ((size_t)8 << 20)

struct errand_board;

struct errand {
	int64_t deadline_ns;
	int lock; /* from errand_lock(), or -1 */
	strings inputs; /* paths that it will read; one such as /dev/fd/63 is kept open for it */
	void (*run)(struct errand_board *board, void *data);
	void *data;
};

struct errand_end {
	const char *answer; /* the last that the child gave; NULL if none */
	int code;
	const char *problem; /* why the child did not finish; NULL if it did */
	int status; /* its exit status, or -1 */
	const char *messages; /* its standard error */
};

/* A descriptor of this user's lock, or of @dir if that is not NULL; -1 if none can be had. */
int errand_lock(const char *dir);
/* Closes the lock. */
struct errand_end errand_run(const struct errand *errand);
/* In the child: replaces its earlier answer, whole or not at all. */
void errand_answer(struct errand_board *board, const char *text, int code);

#endif
