/* SPDX-License-Identifier: GPL-2.0 */
/* The programs whose logs gdr reads. docs/architecture.md shows how to add a line. */
#ifndef PARSE_LOG_PROGRAMS_H
#define PARSE_LOG_PROGRAMS_H

#include "parse/log/record.h"

/* A line that says what a program has chosen. @text is what the pattern captured. */
struct log_fact {
	log_patterns patterns;
	void (*take)(struct log_record *record, const char *text);
};

/* Each table ends with an empty row, and may be NULL. */
struct log_dialect {
	struct log_program program;
	log_patterns markers; /* by which its lines are known */
	const struct log_fact *facts;
	const struct job_signature *signatures;
};

/*
 * A line belongs to the first row that matches it, in this order. Catch-all rows come after all
 * others. verbs has the errors that every program words alike.
 */
/* clang-format off */
#define LOG_DIALECTS(ROW)                                                           \
	ROW(rccl) ROW(nccl) ROW(nixl) ROW(ucx) ROW(nvshmem) ROW(mooncake) ROW(mori) \
	ROW(libfabric) ROW(perftest) ROW(verbs) ROW(kernel) ROW(other)
/* clang-format on */

#define DECLARE_DIALECT(name) extern const struct log_dialect name##_dialect;
LOG_DIALECTS(DECLARE_DIALECT)

extern const struct log_fact nccl_choices[];

/* A row for each of the kernel's signatures that has a known cause, and then an empty one. */
const struct job_signature *kernel_job_signatures(void);

#endif
