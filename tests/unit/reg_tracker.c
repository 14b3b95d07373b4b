// SPDX-License-Identifier: GPL-2.0
/* Orders of calls that the lab cannot be made to produce. */
#include "analysis/reg_tracker.h"

#include "unit.h"

#define WITHOUT_RELEASE 9

static const struct registration *take(struct reg_tracker *tracker, enum call_kind kind,
				       int64_t start_ns, uint64_t context, int result)
{
	return reg_tracker_take(
		tracker, &(struct call){ kind, start_ns, 5, .context = context, .result = result,
					 .bytes = 1, .has_release = context != WITHOUT_RELEASE });
}

UNIT(a_context_reused_during_its_release_is_a_new_registration)
{
	struct reg_tracker *tracker = pool_new(struct reg_tracker);

	take(tracker, CALL_ACQUIRE, 0, 7, 1);
	/* The release that began at 100 has freed the context, and has not yet returned. */
	take(tracker, CALL_ACQUIRE, 101, 7, 1);
	assert_int_equal(take(tracker, CALL_RELEASE, 100, 7, 0)->number, 1);
	assert_int_equal(take(tracker, CALL_GET_PAGES, 200, 7, 0)->number, 2);
	assert_null(take(tracker, CALL_RELEASE, 300, 8, 0));
	assert_string_equal(reg_tracker_imbalance(tracker), "1 region never released");
	take(tracker, CALL_RELEASE, 400, 7, 0);
	assert_string_equal(reg_tracker_imbalance(tracker),
			    "1 region released without dma_unmap or put_pages");
	reg_tracker_free(tracker);
}

UNIT(a_registration_is_refused_only_if_every_client_declines)
{
	struct reg_tracker *tracker = pool_new(struct reg_tracker);

	tracker->nr_clients = 2;
	take(tracker, CALL_ACQUIRE, 0, 0, 0);
	assert_int_equal(take(tracker, CALL_ACQUIRE, 10, 7, 1)->number, 1);
	assert_int_equal(tracker->totals.refusals[REFUSAL_NO_CLIENT], 0);
	for (int i = 0; i < 4; i++)
		take(tracker, CALL_ACQUIRE, 20 + 10 * i, 0, 0);
	assert_int_equal(tracker->totals.refusals[REFUSAL_NO_CLIENT], 2);
	assert_int_equal(tracker->totals.attempts, 3);
	reg_tracker_free(tracker);
}

UNIT(a_region_torn_down_inside_its_invalidation_is_balanced)
{
	struct reg_tracker *tracker = pool_new(struct reg_tracker);

	for (enum call_kind kind = CALL_ACQUIRE; kind <= CALL_PUT_PAGES; kind++)
		take(tracker, kind, 100 * kind, WITHOUT_RELEASE, kind == CALL_ACQUIRE);
	assert_int_equal(tracker->nr_uninvalidated, 1);
	assert_true(take(tracker, CALL_INVALIDATE, 390, 0, 0)->invalidated);
	assert_int_equal(tracker->nr_uninvalidated, 0);
	assert_null(reg_tracker_imbalance(tracker));
	reg_tracker_free(tracker);
}
