/* SPDX-License-Identifier: GPL-2.0 */
/* The result of fleet compare. */
#ifndef RENDER_FLEET_COMPARISON_H
#define RENDER_FLEET_COMPARISON_H

#include <jansson.h>

#include "model/fleet_comparison.h"

void print_fleet_comparison(const struct fleet_comparison *comparison, bool verbose);
void json_add_fleet_comparison(json_t *report, const struct fleet_comparison *comparison);

#endif
