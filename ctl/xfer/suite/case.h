/* SPDX-License-Identifier: GPL-2.0 */
/* The cases of the two conformance suites. Each runs in a process of its own, and uses verbs. */
#ifndef XFER_SUITE_CASE_H
#define XFER_SUITE_CASE_H

#include "model/conformance.h"
#include "xfer/nic.h"

/* Shared with a child process, so it holds no pointer. */
struct case_state {
	int pid;
	bool passed;
	/* when the case ended: after deregistering, before freeing its buffer */
	int64_t settled_ns;
	_Atomic int64_t registrations, verified_bytes;
	struct registration_latency latency[LATENCY_SIZES];
	int64_t largest_bytes;
	struct fault fault;
	enum driver_rule broken; /* RULE_NONE if it follows from @fault's step */
	char note[200]; /* what a case that passed saw */
	char unchecked[200]; /* why a check could not be made */
	bool reuse_checked; /* freed memory was seen not to be reused */
	enum answer sees_unmapping;
	char gets[16], exporter[64];
};

/*
 * The checks that need gdr.ko. They run in the case's process, and give 0, or -errno with the
 * state's fault and broken rule set. Any of them may be NULL.
 */
struct case_checks {
	void *data;
	/* These three are called first, after a registration, and last. */
	void (*begin)(void *data, struct case_state *state);
	int (*mapping)(void *data, const struct buffer *range, struct case_state *state);
	int (*unmapped)(void *data, struct case_state *state);
	/* Maps the buffer's dma-buf as that kind of importer would. */
	int (*import)(void *data, const struct buffer *buffer, enum importer importer,
		      struct case_state *state);
};

struct case_spec {
	struct nic_spec nic;
	struct buffer_spec memory;
	struct fact bar_bytes;
	int64_t timeout_ns;
	struct case_checks checks;
};

struct case_context;

struct conformance_case {
	const char *name;
	int (*run)(struct case_context *ctx);
	enum importer importer;
	bool vmm; /* it needs CUDA's virtual memory management */
	bool frees, revokes; /* it takes the memory away from the NIC */
	bool dies; /* its process is killed on purpose */
	bool forks_first; /* it opens the NIC and allocates by itself */
	bool timed; /* no check may slow it down */
	bool disturbs; /* it can disturb other jobs */
};

/* The cases for MEMORY_PEERMEM or MEMORY_DMABUF. The list ends with an empty entry. */
const struct conformance_case *conformance_cases(enum memory method);
void conformance_run(const struct conformance_case *which, const struct case_spec *spec,
		     struct case_state *state);
/* Sets the state's fault and broken rule, and returns -EIO. */
int case_broke(struct case_state *state, enum driver_rule rule, const char *format, ...)
	PRINTF_LIKE(3);

#endif
