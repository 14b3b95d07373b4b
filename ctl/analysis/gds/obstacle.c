// SPDX-License-Identifier: GPL-2.0
#include "analysis/gds/obstacle.h"

#include <stdarg.h>

struct gds_obstacle *gds_add(gds_obstacles *list, enum gds_cause cause, enum severity severity,
			     const char *subject, const char *format, ...)
{
	struct gds_obstacle *obstacle = pool_new(struct gds_obstacle);
	va_list args;

	va_start(args, format);
	*obstacle = (struct gds_obstacle){ cause, severity, severity == SEV_FAIL, subject,
					   vfmt(format, args) };
	va_end(args);
	list_add(list, obstacle);
	return obstacle;
}

void gds_add_unread(gds_obstacles *list, enum gds_cause cause, const char *subject,
		    const char *what, struct fact fact)
{
	gds_add(list, cause, SEV_UNKNOWN, subject, "%s", what)->unread = fact;
}
