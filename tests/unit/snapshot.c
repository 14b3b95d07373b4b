// SPDX-License-Identifier: GPL-2.0
/* Removes or damages each value of a snapshot in turn. The result must be refused, or be safe. */
#include "model/snapshot/snapshot.h"

#include "analysis/distance.h"
#include "analysis/modules/preflight.h"
#include "analysis/routes.h"
#include "rules/changes/compare.h"
#include "rules/rules.h"
#include "unit.h"

struct spoiling {
	json_t *top;
	struct evidence whole;
	size_t loaded, refused;
};

static struct evidence evidence_of(const struct snapshot *snapshot)
{
	return (struct evidence){ &snapshot->node, routes_find(&snapshot->node),
				  .snapshot = snapshot };
}

static void use(struct spoiling *run)
{
	struct pool_mark mark = pool_mark();
	const struct comparison *itself;
	struct snapshot *snapshot;
	struct evidence evidence;

	if (snapshot_from_json(run->top, &snapshot)) {
		run->refused++;
	} else {
		run->loaded++;
		evidence = evidence_of(snapshot);
		topology_build(evidence.node);
		diagnose_loading(&evidence);
		compare_nodes(&run->whole, &evidence, &(struct tolerances){ 0 });
		itself = compare_nodes(&evidence, &evidence, &(struct tolerances){ 0 });
		list_each(change, &itself->changes)
			fail_msg("it differs from itself: %s", change_text(change));
		list_each(kernel, &evidence.node->kernels)
			diagnose_preflight(&evidence, preflight_predict(evidence.node,
									&evidence.routes, kernel));
	}
	pool_release(mark);
}

static void spoil(struct spoiling *run, json_t *value)
{
	static const char *const spoilt[] = { "null", "0",
					      "-1",   "4611686018427387904",
					      "\"\"", "{\"state\":\"denied\"}" };
	strings keys = { 0 };

	for (size_t i = 0; i < json_array_size(value); i++)
		spoil(run, json_array_get(value, i));
	for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
		list_add(&keys, fmt("%s", json_object_iter_key(at)));
	list_each(key, &keys) {
		json_t *member = json_incref(json_object_get(value, key));

		spoil(run, member);
		for (size_t i = 0; i < ARRAY_SIZE(spoilt); i++) {
			json_object_set_new(value, key,
					    json_loads(spoilt[i], JSON_DECODE_ANY, NULL));
			use(run);
		}
		json_object_del(value, key);
		use(run);
		json_object_set_new(value, key, member);
	}
}

UNIT(a_damaged_snapshot_is_refused_or_safe)
{
	struct spoiling run = { json_load_file("tests/fixtures/snapshot-v1.json", 0, NULL) };
	struct snapshot *snapshot;

	assert_null(snapshot_from_json(run.top, &snapshot));
	run.whole = evidence_of(snapshot);
	spoil(&run, run.top);
	assert_true(run.loaded > 1000 && run.refused > 1000);
	json_decref(run.top);
}
