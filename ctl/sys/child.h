/* SPDX-License-Identifier: GPL-2.0 */
/* Programs that we start. None outlives us. */
#ifndef SYS_CHILD_H
#define SYS_CHILD_H

#include <sys/types.h>

#include "util/text.h"

/* With that output. It gets @orphan_signal if we die. Gives its pid, or -errno. */
pid_t child_start(const strings *words, int out, int err, int orphan_signal);

struct child_end {
	bool timed_out;
	int status; /* as a shell gives it */
	const char *out, *err;
};

/* To its end, or until it is killed after @timeout_ns. Gives 0 or -errno. */
int child_run(const strings *words, int64_t timeout_ns, struct child_end *end);

#endif
