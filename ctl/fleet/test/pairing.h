/* SPDX-License-Identifier: GPL-2.0 */
/* Which pairs to measure on a rail, and which port to blame. */
#ifndef FLEET_TEST_PAIRING_H
#define FLEET_TEST_PAIRING_H

#include "model/fleet_test.h"

/* The limit on rounds, however many nodes there are. */
#define RAIL_TEST_ROUNDS_MAX 18

/* Measures each pair in @round; no node is in two pairs. It may set a port to RATING_ABSENT. */
typedef void rail_test_measure(struct rail_test *rail_test, const pair_tests *round, void *data);

/* Ports that take part start as RATING_UNDECIDED. */
void rail_test_run(struct rail_test *rail_test, rail_test_measure *measure, void *data);
/* Adds a rail_test to @run for each port that most nodes have. */
void fleet_find_rails(struct fleet_run *run);

#endif
