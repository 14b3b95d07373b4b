/* SPDX-License-Identifier: GPL-2.0 */
/* Results as JUnit XML, for a CI server. */
#ifndef RENDER_JUNIT_H
#define RENDER_JUNIT_H

#include <stdio.h>

#include "model/result.h"

struct junit_case {
	const char *group, *name;
	enum outcome result;
	const char *message; /* may be NULL */
	double seconds;
};

typedef LIST(struct junit_case) junit_cases;

struct junit_case *junit_add(junit_cases *cases, const char *group, const char *name,
			     enum outcome result, const char *message);
void junit_write(FILE *out, const char *suite, const junit_cases *cases);

#endif
