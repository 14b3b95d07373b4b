// SPDX-License-Identifier: GPL-2.0
/* Orders of calls that the lab cannot be made to produce. */
#include "analysis/ledger.h"

#include "unit.h"

#define WITHOUT_RELEASE 9

static const struct registration *take(struct ledger *ledger, enum call_kind kind, int64_t start_ns,
				       uint64_t context, int result)
{
	return ledger_take(ledger,
			   &(struct call){ kind, start_ns, 5, .context = context, .result = result,
					   .bytes = 1, .has_release = context != WITHOUT_RELEASE });
}

UNIT(ledger_reused_context)
{
	struct ledger *ledger = pool_new(struct ledger);

	take(ledger, CALL_ACQUIRE, 0, 7, 1);
	/* The release that began at 100 has freed the context, and has not yet returned. */
	take(ledger, CALL_ACQUIRE, 101, 7, 1);
	assert_int_equal(take(ledger, CALL_RELEASE, 100, 7, 0)->number, 1);
	assert_int_equal(take(ledger, CALL_GET_PAGES, 200, 7, 0)->number, 2);
	assert_null(take(ledger, CALL_RELEASE, 300, 8, 0));
	assert_string_equal(ledger_imbalance(ledger), "1 region never released");
	take(ledger, CALL_RELEASE, 400, 7, 0);
	assert_string_equal(ledger_imbalance(ledger),
			    "1 region released without dma_unmap or put_pages");
	ledger_free(ledger);
}

UNIT(ledger_second_client_accepts)
{
	struct ledger *ledger = pool_new(struct ledger);

	ledger->nr_clients = 2;
	take(ledger, CALL_ACQUIRE, 0, 0, 0);
	assert_int_equal(take(ledger, CALL_ACQUIRE, 10, 7, 1)->number, 1);
	assert_int_equal(ledger->totals.refusals[REFUSAL_NO_CLIENT], 0);
	for (int i = 0; i < 4; i++)
		take(ledger, CALL_ACQUIRE, 20 + 10 * i, 0, 0);
	assert_int_equal(ledger->totals.refusals[REFUSAL_NO_CLIENT], 2);
	assert_int_equal(ledger->totals.attempts, 3);
	ledger_free(ledger);
}

UNIT(ledger_region_undone_inside_its_invalidation)
{
	struct ledger *ledger = pool_new(struct ledger);

	for (enum call_kind kind = CALL_ACQUIRE; kind <= CALL_PUT_PAGES; kind++)
		take(ledger, kind, 100 * kind, WITHOUT_RELEASE, kind == CALL_ACQUIRE);
	assert_int_equal(ledger->nr_uninvalidated, 1);
	assert_true(take(ledger, CALL_INVALIDATE, 390, 0, 0)->invalidated);
	assert_int_equal(ledger->nr_uninvalidated, 0);
	assert_null(ledger_imbalance(ledger));
	ledger_free(ledger);
}
