/* SPDX-License-Identifier: GPL-2.0 */
/* Watching the ports for a while. */
#ifndef COLLECT_COUNTERS_H
#define COLLECT_COUNTERS_H

#include "model/counters.h"
#include "model/route.h"
#include "sys/fs.h"

/* Their values now. */
struct watch *collect_counters(const struct fs *fs, const struct node *node, const routes *gpus);
/* Ctrl-C, if it is being caught, ends the wait early. */
struct watch *collect_watch(const struct fs *fs, const struct node *node, const routes *gpus,
			    int64_t duration_ns);

#endif
