// SPDX-License-Identifier: GPL-2.0
/*
 * One fast transfer clears both of its ports, since noise does not make a bad port fast. A port is
 * rated bad only if it was never fast, and was slow with several cleared partners.
 *
 * The first three rounds pair neighbours in the host list, which mostly share a switch, and then
 * distant nodes. Three more pair every doubtful port with a reference: a cleared port that was
 * never slow with another cleared port. That leaves bad ports, and good ports behind a bad uplink,
 * which are fast only with each other. So the last rounds pair the suspects (the ports not yet
 * cleared) with each other, and with the ports that those rounds have cleared.
 */
#include "fleet/test/pairing.h"

#define REFERENCE_ROUNDS 3
#define STABLE_ROUNDS 4
#define FAST_MARGIN_PERCENT 10
#define MEDIAN_MIN_PAIRS 12
#define PARTNERS_TRIED 64

struct group {
	size_t *nodes;
	size_t len;
};

struct planner {
	struct rail_test *rail_test;
	rail_test_measure *measure;
	void *data;
	pair_tests round;
	bool *paired;
	uint64_t random;
};

static bool fast(const struct rail_test *s, const struct pair_test *pair)
{
	return !pair->cancelled && !pair->failure &&
	       pair->gbps * 100 >= s->typical_gbps * (s->slow_percent + FAST_MARGIN_PERCENT);
}

static bool cleared(const struct rail_test *s, size_t node)
{
	list_each(pair, &s->ports[node].pair_tests)
		if (fast(s, pair))
			return true;
	return false;
}

/* Counts the distinct cleared ports that @node was slow with. */
static size_t nr_slow_partners(const struct rail_test *s, size_t node)
{
	const pair_tests *own = &s->ports[node].pair_tests;
	size_t count = 0;

	for (size_t i = 0; i < own->len; i++) {
		bool again = false;

		for (size_t j = 0; j < i; j++)
			again |= pair_test_partner(own->at[j], node) ==
					 pair_test_partner(own->at[i], node) &&
				 pair_test_slow(s, own->at[j]);
		count += !again && pair_test_slow(s, own->at[i]) &&
			 cleared(s, pair_test_partner(own->at[i], node));
	}
	return count;
}

static bool present(const struct rail_test *s, size_t node)
{
	return s->ports[node].rating != RATING_ABSENT;
}

static bool is_suspect(const struct rail_test *s, size_t node)
{
	return !cleared(s, node);
}

static bool is_reference(const struct rail_test *s, size_t node)
{
	return cleared(s, node) && !nr_slow_partners(s, node);
}

/*
 * A cleared port that was slow with another cleared port, and has not been fast with a reference
 * since the first rounds.
 */
static bool is_doubtful(const struct rail_test *s, size_t node)
{
	if (!cleared(s, node) || !nr_slow_partners(s, node))
		return false;
	list_each(pair, &s->ports[node].pair_tests)
		if (pair->round > REFERENCE_ROUNDS && fast(s, pair) &&
		    is_reference(s, pair_test_partner(pair, node)))
			return false;
	return true;
}

/* Fast only with ports that, like itself, were slow with several cleared ports: a bad uplink. */
static bool is_isolated(const struct rail_test *s, size_t node)
{
	if (!cleared(s, node) || nr_slow_partners(s, node) < 2)
		return false;
	list_each(pair, &s->ports[node].pair_tests)
		if (fast(s, pair) && nr_slow_partners(s, pair_test_partner(pair, node)) < 2)
			return false;
	return true;
}

static size_t random_below(struct planner *p, size_t limit)
{
	p->random = p->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (size_t)(p->random >> 33) % limit;
}

static struct group in_order(const struct planner *p,
			     bool (*test)(const struct rail_test *, size_t))
{
	struct group group = { pool_alloc(p->rail_test->nr_nodes * sizeof(size_t)) };

	for (size_t node = 0; node < p->rail_test->nr_nodes; node++)
		if (present(p->rail_test, node) && !p->paired[node] && test(p->rail_test, node))
			group.nodes[group.len++] = node;
	return group;
}

static struct group shuffled(struct planner *p, bool (*test)(const struct rail_test *, size_t))
{
	struct group group = in_order(p, test);

	for (size_t i = group.len; i > 1; i--) {
		size_t j = random_below(p, i), node = group.nodes[j];

		group.nodes[j] = group.nodes[i - 1];
		group.nodes[i - 1] = node;
	}
	return group;
}

static void pair(struct planner *p, size_t a, size_t b)
{
	struct pair_test *pair = pool_new(struct pair_test);

	*pair = (struct pair_test){ a, b, p->rail_test->rounds + 1 };
	p->paired[a] = p->paired[b] = true;
	list_add(&p->round, pair);
}

static bool were_paired(const struct rail_test *s, size_t a, size_t b)
{
	list_each(pair, &s->ports[a].pair_tests)
		if (pair_test_partner(pair, a) == b && !pair->cancelled)
			return true;
	return false;
}

/*
 * Pairs each of @seekers with a free one of @candidates that is new to it. With @again, an earlier
 * partner will do if there is no new one.
 */
static void match(struct planner *p, struct group seekers, struct group candidates, bool again)
{
	size_t first = 0;

	for (size_t *seeker = seekers.nodes; seeker < seekers.nodes + seekers.len; seeker++) {
		const size_t *choice = NULL;

		while (first < candidates.len && p->paired[candidates.nodes[first]])
			first++;
		for (size_t i = first;
		     !p->paired[*seeker] && i < MIN(candidates.len, first + PARTNERS_TRIED); i++) {
			const size_t *candidate = &candidates.nodes[i];

			if (p->paired[*candidate] || *candidate == *seeker)
				continue;
			if (!were_paired(p->rail_test, *seeker, *candidate))
				pair(p, *seeker, *candidate);
			else if (again && !choice)
				choice = candidate;
		}
		if (choice && !p->paired[*seeker])
			pair(p, *seeker, *choice);
	}
}

/* Measures the planned pairs. Returns false if there were none. */
static bool run_round(struct planner *p)
{
	struct rail_test *s = p->rail_test;
	pair_tests round = p->round;

	p->round = (pair_tests){ 0 };
	memset(p->paired, 0, s->nr_nodes * sizeof(*p->paired));
	if (!round.len)
		return false;
	s->rounds++;
	p->measure(s, &round, p->data);
	list_each(pair, &round) {
		list_add(&s->pair_tests, pair);
		list_add(&s->ports[pair->a].pair_tests, pair);
		list_add(&s->ports[pair->b].pair_tests, pair);
	}
	return true;
}

/* With few nodes, one bad port is in most pairs, so the 80th percentile replaces the median. */
static void find_typical(struct rail_test *s)
{
	double *rates = pool_alloc(s->pair_tests.len * sizeof(*rates));
	size_t count = 0;

	list_each(pair, &s->pair_tests)
		if (!pair->cancelled && !pair->failure)
			rates[count++] = pair->gbps;
	s->typical_gbps = median(rates, count);
	if (count && count < MEDIAN_MIN_PAIRS)
		s->typical_gbps = rates[count - 1 - count / 5];
}

static void first_rounds(struct planner *p)
{
	for (size_t round = 0; round < 3; round++) {
		struct group all = in_order(p, present);
		size_t half = (all.len + 1) / 2, n = all.len;

		for (size_t i = 0; i < n / 2; i++) {
			if (round < 2)
				pair(p, all.nodes[2 * i + round],
				     all.nodes[(2 * i + round + 1) % n]);
			else
				pair(p, all.nodes[i], all.nodes[i + half]);
		}
		run_round(p);
	}
	find_typical(p->rail_test);
}

static void reference_rounds(struct planner *p)
{
	for (int round = 0; round < REFERENCE_ROUNDS; round++) {
		struct group suspects = shuffled(p, is_suspect),
			     references = shuffled(p, is_reference);

		match(p, suspects, references, false);
		match(p, suspects, shuffled(p, cleared), true);
		match(p, shuffled(p, is_doubtful), references, true);
		if (!run_round(p))
			return;
		if (p->rail_test->typical_gbps <= 0)
			find_typical(p->rail_test);
	}
}

static bool untried_with_isolated(const struct rail_test *s, size_t node)
{
	list_each(pair, &s->ports[node].pair_tests)
		if (!pair->cancelled && is_isolated(s, pair_test_partner(pair, node)))
			return false;
	return is_suspect(s, node);
}

/*
 * Returns whether the set of suspects stopped shrinking, so that none of them is likely to be
 * behind a bad uplink.
 */
static bool suspect_rounds(struct planner *p)
{
	for (int stable = 0; stable < STABLE_ROUNDS;) {
		struct group suspects = shuffled(p, is_suspect),
			     isolated = shuffled(p, is_isolated);

		if (p->rail_test->rounds >= RAIL_TEST_ROUNDS_MAX)
			return false;
		match(p, shuffled(p, untried_with_isolated), isolated, false);
		match(p, suspects, isolated, false);
		match(p, suspects, suspects, false);
		if (!run_round(p))
			break;
		stable = in_order(p, is_suspect).len < suspects.len ? 0 : stable + 1;
	}
	return true;
}

static size_t root_of(size_t *parents, size_t node)
{
	while (parents[node] != node)
		node = parents[node] = parents[parents[node]];
	return node;
}

/* Marks the ports that a chain of fast pairs connects to more than half of the nodes. */
static const bool *find_majority(const struct rail_test *s)
{
	size_t *parents = pool_alloc(s->nr_nodes * sizeof(size_t)),
	       *sizes = pool_alloc(s->nr_nodes * sizeof(size_t));
	bool *majority = pool_alloc(s->nr_nodes * sizeof(bool));

	for (size_t node = 0; node < s->nr_nodes; node++)
		parents[node] = node;
	list_each(pair, &s->pair_tests) {
		size_t a = root_of(parents, pair->a), b = root_of(parents, pair->b);

		if (fast(s, pair))
			parents[a] = b;
	}
	for (size_t node = 0; node < s->nr_nodes; node++)
		sizes[root_of(parents, node)]++;
	for (size_t node = 0; node < s->nr_nodes; node++)
		majority[node] = 2 * sizes[root_of(parents, node)] > s->nr_nodes;
	return majority;
}

static enum rating rate_port(const struct rail_test *s, size_t node, bool converged,
			     bool any_isolated, bool in_majority)
{
	if (cleared(s, node))
		return !in_majority && is_isolated(s, node) ? RATING_FABRIC : RATING_GOOD;
	/* A rate between slow and fast is not reported. */
	if (s->typical_gbps > 0 &&
	    tested_port_gbps(&s->ports[node]) * 100 >= s->typical_gbps * s->slow_percent)
		return RATING_GOOD;
	return converged && nr_slow_partners(s, node) >= 2 &&
			       !(any_isolated && untried_with_isolated(s, node)) ?
		       RATING_BAD :
		       RATING_UNDECIDED;
}

void rail_test_run(struct rail_test *rail_test, rail_test_measure *measure, void *data)
{
	struct planner p = { rail_test, measure, data,
			     .paired = pool_alloc(rail_test->nr_nodes * sizeof(bool)) };
	bool converged, any_isolated;
	const bool *majority;

	first_rounds(&p);
	reference_rounds(&p);
	converged = rail_test->typical_gbps > 0 && suspect_rounds(&p);
	any_isolated = in_order(&p, is_isolated).len;
	majority = find_majority(rail_test);
	for (size_t node = 0; node < rail_test->nr_nodes; node++)
		if (present(rail_test, node))
			rail_test->ports[node].rating = rate_port(rail_test, node, converged,
								  any_isolated, majority[node]);
}
