/* SPDX-License-Identifier: GPL-2.0 */
/* What a fleet test has to complain of. */
#ifndef FLEET_TEST_OUTLIERS_H
#define FLEET_TEST_OUTLIERS_H

#include "model/fleet_test.h"

outliers fleet_outliers(const struct fleet_run *run);

#endif
