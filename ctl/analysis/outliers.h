/* SPDX-License-Identifier: GPL-2.0 */
/* What a fleet test has to complain of. */
#ifndef ANALYSIS_OUTLIERS_H
#define ANALYSIS_OUTLIERS_H

#include "model/survey.h"

outliers fleet_outliers(const struct fleet_run *run);

#endif
