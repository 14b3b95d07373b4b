// SPDX-License-Identifier: GPL-2.0
/* Filling and checking the pattern against memcpy() and memcmp(), interleaved, on 256 MiB. */
#include "mem/pattern.h"

#include <stdio.h>

#include "util/units.h"

#define BYTES ((size_t)(256 * MIB))
#define ROUNDS 11

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void show(const char *ours, const char *theirs, double *ratios)
{
	qsort(ratios, ROUNDS, sizeof(*ratios), compare);
	printf("pattern %s: %.2f times the speed of %s (%.2f to %.2f; goal: 0.8 or more)\n", ours,
	       ratios[ROUNDS / 2], theirs, ratios[0], ratios[ROUNDS - 1]);
}

int main(void)
{
	char *a = pool_alloc(BYTES), *b = pool_alloc(BYTES);
	double fill[ROUNDS], check[ROUNDS];
	struct fault fault;

	for (int i = 0; i < ROUNDS; i++) {
		int64_t t[5];
		int wrong;

		t[0] = clock_ns();
		pattern_fill(a, BYTES, (struct pattern){ .stream = i }, 0);
		t[1] = clock_ns();
		memcpy(b, a, BYTES);
		t[2] = clock_ns();
		wrong = pattern_check(a, BYTES, i, 0, &fault);
		t[3] = clock_ns();
		if (wrong || memcmp(a, b, BYTES))
			return 1;
		t[4] = clock_ns();
		fill[i] = (double)(t[2] - t[1]) / (double)(t[1] - t[0]);
		check[i] = (double)(t[4] - t[3]) / (double)(t[3] - t[2]);
	}
	show("fill", "memcpy", fill);
	show("check", "memcmp", check);
	return 0;
}
