/* SPDX-License-Identifier: GPL-2.0 */
/* What each cause of an error is, how to tell it, and how to fix it. */
#ifndef RULES_JOB_CAUSE_TABLE_H
#define RULES_JOB_CAUSE_TABLE_H

#include "rules/job/cause_tests.h"

struct cause_row {
	const char *text;
	/* {gid}, {nics}, {rail} and {dmabuf} stand for the program's own words. */
	const char *fix;
	/* The rest is optional. */
	const char *command; /* {dev} is the NIC, and {peer} the other host */
	cause_test *test;
	const char *findings; /* the ids of gdrctl status that show it, as shell patterns */
	const char *without_findings; /* their absence rules the cause out, for this reason */
	bool of_process; /* only the job's own limits and files can rule it out */
	bool at_start, later; /* when it usually strikes, if that tells it apart */
};

extern const struct cause_row cause_rows[NR_LOG_CAUSES];

#endif
