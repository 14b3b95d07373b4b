// SPDX-License-Identifier: GPL-2.0
/*
 * One fast transfer clears both of its ports, since noise does not make a bad port fast. A port is
 * blamed only if it was never fast, and was slow with several partners that are cleared.
 *
 * Three rounds pair neighbours in the host list, which mostly share a switch, and then distant
 * nodes. Three more give every doubtful port a partner that is beyond doubt. That leaves bad ports,
 * and good ones behind a bad uplink, which are slow with all but each other. So the last rounds
 * pair the suspects among themselves, and with those that this has cleared.
 */
#include "fleet/test/pairing.h"

#define WITNESS_ROUNDS 3
#define CALM_ROUNDS 4
#define FAST_MARGIN_PERCENT 10
#define MEDIAN_FROM 12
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

/* The cleared ports that it was slow with, each counted once. */
static size_t accusers(const struct rail_test *s, size_t node)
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

static bool is_witness(const struct rail_test *s, size_t node)
{
	return cleared(s, node) && !accusers(s, node);
}

/* Cleared, but slow with another that is, and fast only with those that are in doubt themselves. */
static bool is_doubtful(const struct rail_test *s, size_t node)
{
	if (!cleared(s, node) || !accusers(s, node))
		return false;
	list_each(pair, &s->ports[node].pair_tests)
		if (pair->round > WITNESS_ROUNDS && fast(s, pair) &&
		    is_witness(s, pair_test_partner(pair, node)))
			return false;
	return true;
}

static bool is_insider(const struct rail_test *s, size_t node)
{
	if (!cleared(s, node) || accusers(s, node) < 2)
		return false;
	list_each(pair, &s->ports[node].pair_tests)
		if (fast(s, pair) && accusers(s, pair_test_partner(pair, node)) < 2)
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

static bool have_met(const struct rail_test *s, size_t a, size_t b)
{
	list_each(pair, &s->ports[a].pair_tests)
		if (pair_test_partner(pair, a) == b && !pair->cancelled)
			return true;
	return false;
}

/* Gives each of @seekers a free one of @offers that it has not met; with @again, else any. */
static void match(struct planner *p, struct group seekers, struct group offers, bool again)
{
	size_t first = 0;

	for (size_t *seeker = seekers.nodes; seeker < seekers.nodes + seekers.len; seeker++) {
		const size_t *choice = NULL;

		while (first < offers.len && p->paired[offers.nodes[first]])
			first++;
		for (size_t i = first;
		     !p->paired[*seeker] && i < MIN(offers.len, first + PARTNERS_TRIED); i++) {
			const size_t *offer = &offers.nodes[i];

			if (p->paired[*offer] || *offer == *seeker)
				continue;
			if (!have_met(p->rail_test, *seeker, *offer))
				pair(p, *seeker, *offer);
			else if (again && !choice)
				choice = offer;
		}
		if (choice && !p->paired[*seeker])
			pair(p, *seeker, *choice);
	}
}

/* Returns whether there was anything to measure. */
static bool play(struct planner *p)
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

/* Among a few nodes, one bad port is in most of the pairs. */
static void find_typical(struct rail_test *s)
{
	double *rates = pool_alloc(s->pair_tests.len * sizeof(*rates));
	size_t count = 0;

	list_each(pair, &s->pair_tests)
		if (!pair->cancelled && !pair->failure)
			rates[count++] = pair->gbps;
	s->typical_gbps = median(rates, count);
	if (count && count < MEDIAN_FROM)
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
		play(p);
	}
	find_typical(p->rail_test);
}

static void witness_rounds(struct planner *p)
{
	for (int round = 0; round < WITNESS_ROUNDS; round++) {
		struct group suspects = shuffled(p, is_suspect),
			     witnesses = shuffled(p, is_witness);

		match(p, suspects, witnesses, false);
		match(p, suspects, shuffled(p, cleared), true);
		match(p, shuffled(p, is_doubtful), witnesses, true);
		if (!play(p))
			return;
		if (p->rail_test->typical_gbps <= 0)
			find_typical(p->rail_test);
	}
}

static bool lacks_insider(const struct rail_test *s, size_t node)
{
	list_each(pair, &s->ports[node].pair_tests)
		if (!pair->cancelled && is_insider(s, pair_test_partner(pair, node)))
			return false;
	return is_suspect(s, node);
}

/* Returns whether it came to rest, so that no suspect is likely to be behind a bad uplink. */
static bool suspect_rounds(struct planner *p)
{
	for (int calm = 0; calm < CALM_ROUNDS;) {
		struct group suspects = shuffled(p, is_suspect), insiders = shuffled(p, is_insider);

		if (p->rail_test->rounds >= RAIL_TEST_ROUNDS_MAX)
			return false;
		match(p, shuffled(p, lacks_insider), insiders, false);
		match(p, suspects, insiders, false);
		match(p, suspects, suspects, false);
		if (!play(p))
			break;
		calm = in_order(p, is_suspect).len < suspects.len ? 0 : calm + 1;
	}
	return true;
}

static size_t root_of(size_t *parents, size_t node)
{
	while (parents[node] != node)
		node = parents[node] = parents[parents[node]];
	return node;
}

/* Marks the ports that a chain of fast pairs joins to most of the others. */
static const bool *find_mainland(const struct rail_test *s)
{
	size_t *parents = pool_alloc(s->nr_nodes * sizeof(size_t)),
	       *sizes = pool_alloc(s->nr_nodes * sizeof(size_t));
	bool *mainland = pool_alloc(s->nr_nodes * sizeof(bool));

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
		mainland[node] = 2 * sizes[root_of(parents, node)] > s->nr_nodes;
	return mainland;
}

static enum rating judge(const struct rail_test *s, size_t node, bool at_rest, bool any_insider,
			 bool on_mainland)
{
	if (cleared(s, node))
		return !on_mainland && is_insider(s, node) ? RATING_FABRIC : RATING_GOOD;
	/* Between slow and fast is not worth a complaint. */
	if (s->typical_gbps > 0 &&
	    tested_port_gbps(&s->ports[node]) * 100 >= s->typical_gbps * s->slow_percent)
		return RATING_GOOD;
	return at_rest && accusers(s, node) >= 2 && !(any_insider && lacks_insider(s, node)) ?
		       RATING_BAD :
		       RATING_UNDECIDED;
}

void rail_test_run(struct rail_test *rail_test, rail_test_measure *measure, void *data)
{
	struct planner p = { rail_test, measure, data,
			     .paired = pool_alloc(rail_test->nr_nodes * sizeof(bool)) };
	bool at_rest, any_insider;
	const bool *mainland;

	first_rounds(&p);
	witness_rounds(&p);
	at_rest = rail_test->typical_gbps > 0 && suspect_rounds(&p);
	any_insider = in_order(&p, is_insider).len;
	mainland = find_mainland(rail_test);
	for (size_t node = 0; node < rail_test->nr_nodes; node++)
		if (present(rail_test, node))
			rail_test->ports[node].rating = judge(rail_test, node, at_rest, any_insider,
							      mainland[node]);
}
