/* SPDX-License-Identifier: GPL-2.0 */
/* Pins a GPU's memory with gdrcopy, maps it, and copies to and from it with the CPU. */
#ifndef MEM_GDRCOPY_H
#define MEM_GDRCOPY_H

#include "model/result.h"
#include "util/units.h"

/* A small number of whole GPU pages, because the CPU reads a BAR slowly. */
#define GDRCOPY_BYTES ((size_t)(128 * KIB))

enum gdrcopy_step {
	GDRCOPY_OPEN,
	GDRCOPY_ALLOCATE,
	GDRCOPY_PIN,
	GDRCOPY_MAP,
	GDRCOPY_COPY,
	GDRCOPY_RELEASE,
};

/* Shared with the watched process, so it holds no pointer. */
struct gdrcopy_state {
	enum gdrcopy_step step; /* the one in progress, or the one that failed */
	bool passed;
	struct fault fault;
};

/*
 * False, with the reason in @state, if the library or its device node is missing or inaccessible.
 */
bool gdrcopy_available(struct gdrcopy_state *state);
void gdrcopy_run(const char *gpu, struct gdrcopy_state *state);
const char *gdrcopy_step_name(enum gdrcopy_step step);

#endif
