// SPDX-License-Identifier: GPL-2.0
#include "model/fleet_test.h"

#define UNIFORMLY_SLOW_SHARE 0.6

const char *rating_name(enum rating rating)
{
	static const char *const names[] = { "absent", "undecided", "good", "fabric", "bad" };

	return names[rating];
}

size_t pair_test_partner(const struct pair_test *pair, size_t node)
{
	return pair->a == node ? pair->b : pair->a;
}

bool pair_test_slow(const struct rail_test *rail_test, const struct pair_test *pair)
{
	return !pair->cancelled &&
	       (pair->failure ||
		pair->gbps * 100 < rail_test->typical_gbps * rail_test->slow_percent);
}

static int compare_rates(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), compare_rates);
	return count ? values[count / 2] : 0;
}

double tested_port_gbps(const struct tested_port *port)
{
	double *rates = pool_alloc(port->pair_tests.len * sizeof(*rates));
	size_t count = 0;

	list_each(pair, &port->pair_tests)
		if (!pair->cancelled)
			rates[count++] = pair->gbps;
	return median(rates, count);
}

bool rail_test_uniformly_slow(const struct rail_test *rail_test)
{
	return rail_test->typical_gbps > 0 &&
	       rail_test->typical_gbps < rail_test->ceiling_gbps * UNIFORMLY_SLOW_SHARE;
}

bool fleet_port_missing(const struct fleet_run *run, const struct rail_test *rail, size_t node)
{
	return !rail->ports[node].name && !run->nodes[node].problem && !run->nodes[node].busy.len &&
	       !strings_have(&run->nodes[node].down, rail->name);
}
