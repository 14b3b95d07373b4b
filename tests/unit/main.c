// SPDX-License-Identifier: GPL-2.0
#include "unit.h"

static struct CMUnitTest tests[256];
static size_t nr_tests;

void unit_add(const char *name, CMUnitTestFunction test)
{
	if (nr_tests == ARRAY_SIZE(tests))
		abort();
	tests[nr_tests++] = (struct CMUnitTest){ .name = name, .test_func = test };
}

int main(void)
{
	return _cmocka_run_group_tests("unit", tests, nr_tests, NULL, NULL);
}
