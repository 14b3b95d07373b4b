// SPDX-License-Identifier: GPL-2.0
#include "model/run.h"

#include "unit.h"

UNIT(a_run_that_starts_counting_late_also_stops_late)
{
	const struct run_spec spec = { .duration_ms = 2000, .margin_ms = 500 };

	assert_int_equal(run_closing_ms(&spec, 500), 1500);
	assert_int_equal(run_closing_ms(&spec, 730), 1730);
	assert_int_equal(run_closing_ms(&spec, 1200), 2000);
}
