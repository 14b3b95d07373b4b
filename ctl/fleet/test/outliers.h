/* SPDX-License-Identifier: GPL-2.0 */
/* Lists the problems that a fleet test found. */
#ifndef FLEET_TEST_OUTLIERS_H
#define FLEET_TEST_OUTLIERS_H

#include "model/fleet_test.h"

outliers fleet_outliers(const struct fleet_run *run);

#endif
