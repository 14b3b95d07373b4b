// SPDX-License-Identifier: GPL-2.0
/*
 * pairing-simulation NODES RUNS: fleet test's schedule on a made-up rail. Rates have Gaussian noise
 * of 5%; 1% of the ports run at a quarter to two thirds of the rate, or not at all; and one switch
 * has an uplink at half the rate. The host list follows the switches in even runs, and is in a
 * random order in odd ones. Exits with 1 if it blames a good port or finds under 99% of the bad
 * ones.
 */
#include <math.h>
#include <stdio.h>

#include "fleet/test/pairing.h"

#define SWITCH_PORTS 32
#define GBPS 390

struct world {
	double *share;
	size_t *leaf, bad_leaf;
	bool overlapped;
};

struct score {
	size_t bad, found, blamed_good, undecided, behind_uplink, named_fabric, wrongly_fabric;
	int rounds;
};

static double noise(void)
{
	return 1 + 0.05 * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static void measure(struct rail_test *rail_test, const pair_tests *round, void *data)
{
	bool *used = pool_alloc(rail_test->nr_nodes);
	struct world *w = data;

	list_each(t, round) {
		double share = MIN(w->share[t->a], w->share[t->b]);

		w->overlapped |= used[t->a] || used[t->b] || t->a == t->b;
		used[t->a] = used[t->b] = true;
		if ((w->leaf[t->a] == w->bad_leaf) != (w->leaf[t->b] == w->bad_leaf))
			share = MIN(share, 0.5);
		t->gbps = GBPS * share * noise();
		t->failure = share > 0 ? NULL : "no path";
	}
}

static struct world make_world(size_t nodes, bool shuffle)
{
	struct world w = { pool_alloc(nodes * sizeof(double)), pool_alloc(nodes * sizeof(size_t)),
			   lrand48() % (nodes / SWITCH_PORTS) };

	for (size_t i = 0; i < nodes; i++) {
		size_t j = shuffle ? lrand48() % (i + 1) : i;

		w.leaf[i] = w.leaf[j];
		w.leaf[j] = i / SWITCH_PORTS;
		w.share[i] = 1;
	}
	for (size_t n = 0; n < (nodes + 99) / 100; n++)
		w.share[lrand48() % nodes] = drand48() < 0.1 ? 0 : 0.25 + 0.42 * drand48();
	return w;
}

static bool simulate(size_t nodes, bool shuffle, struct score *score)
{
	struct rail_test rail_test = { "rail", nodes,
				       pool_alloc(nodes * sizeof(struct tested_port)), 75 };
	struct world w = make_world(nodes, shuffle);

	for (size_t i = 0; i < nodes; i++)
		rail_test.ports[i].rating = RATING_UNDECIDED;
	rail_test_run(&rail_test, measure, &w);
	for (size_t i = 0; i < nodes; i++) {
		enum rating rating = rail_test.ports[i].rating;
		bool bad = w.share[i] < 1, behind = w.leaf[i] == w.bad_leaf;

		score->bad += bad;
		score->found += bad && rating == RATING_BAD;
		score->blamed_good += !bad && rating == RATING_BAD;
		score->undecided += rating == RATING_UNDECIDED;
		score->behind_uplink += behind && !bad;
		score->named_fabric += behind && rating == RATING_FABRIC;
		score->wrongly_fabric += !behind && rating == RATING_FABRIC;
	}
	score->rounds = MAX(score->rounds, rail_test.rounds);
	return !w.overlapped;
}

int main(int argc, char **argv)
{
	size_t nodes = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
	long runs = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	struct score s = { 0 };

	if (nodes < 4 * (size_t)SWITCH_PORTS || runs < 1)
		return 2;
	srand48(1);
	for (long run = 0; run < runs; run++) {
		struct pool_mark mark = pool_mark();

		if (!simulate(nodes, run % 2, &s))
			return puts("a node was in two pairs of one round"), 1;
		pool_release(mark);
	}
	printf("fleet test on %zu nodes, %ld runs, %d rounds at most: found %zu of %zu bad ports "
	       "(%.2f%%; goal: 99 or more), "
	       "blamed %zu good ones (goal: 0), %zu undecided; named %zu of %zu ports behind the "
	       "bad uplink, and %zu others\n",
	       nodes, runs, s.rounds, s.found, s.bad, 100.0 * (double)s.found / (double)s.bad,
	       s.blamed_good, s.undecided, s.named_fabric, s.behind_uplink, s.wrongly_fabric);
	return s.blamed_good || s.found * 100 < s.bad * 99;
}
