/* SPDX-License-Identifier: GPL-2.0 */
/* Which pairs to measure on a rail, and which port to blame. */
#ifndef FLEET_TEST_PAIRING_H
#define FLEET_TEST_PAIRING_H

#include "model/fleet_test.h"

/* However many nodes there are. */
#define RAIL_TEST_ROUNDS_MAX 18

/* Fills in each trial of a round. It may make a port RATING_ABSENT. No node is in two trials. */
typedef void rail_test_measure(struct rail_test *rail_test, const pair_tests *round, void *data);

/* Ports that take part start as RATING_UNDECIDED. */
void rail_test_run(struct rail_test *rail_test, rail_test_measure *measure, void *data);
/* Makes a survey for each port that most nodes have. */
void fleet_find_rails(struct fleet_run *run);

#endif
