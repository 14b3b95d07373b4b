/* SPDX-License-Identifier: GPL-2.0 */
/* Which pairs to measure on a rail, and which port to blame. */
#ifndef ANALYSIS_SURVEY_H
#define ANALYSIS_SURVEY_H

#include "model/survey.h"

/* However many nodes there are. */
#define SURVEY_ROUNDS_MAX 18

/* Fills in each trial of a round. It may make a port STANDING_ABSENT. No node is in two trials. */
typedef void survey_measure(struct survey *survey, const trials *round, void *data);

/* Ports that take part start as STANDING_UNDECIDED. */
void survey_run(struct survey *survey, survey_measure *measure, void *data);
/* Makes a survey for each port that most nodes have. */
void fleet_find_rails(struct fleet_run *run);

#endif
