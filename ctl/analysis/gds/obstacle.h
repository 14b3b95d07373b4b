/* SPDX-License-Identifier: GPL-2.0 */
/* Lists of the obstacles to a storage route. */
#ifndef ANALYSIS_GDS_OBSTACLE_H
#define ANALYSIS_GDS_OBSTACLE_H

#include "model/gds.h"

/* SEV_FAIL also marks the obstacle as blocking. */
struct gds_obstacle *gds_add(gds_obstacles *list, enum gds_cause cause, enum severity severity,
			     const char *subject, const char *format, ...) PRINTF_LIKE(5);
void gds_add_unread(gds_obstacles *list, enum gds_cause cause, const char *subject,
		    const char *what, struct fact fact);

#endif
