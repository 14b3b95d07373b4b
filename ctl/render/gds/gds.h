/* SPDX-License-Identifier: GPL-2.0 */
/* The reports of the gds commands. */
#ifndef RENDER_GDS_GDS_H
#define RENDER_GDS_GDS_H

#include <jansson.h>

#include "model/gds_run.h"

void print_gds_plan(const struct node *node, const struct gds_plan *plan,
		    const struct diagnosis *diagnosis, bool verbose);
void json_add_gds_plan(json_t *report, const struct node *node, const struct gds_plan *plan,
		       const struct diagnosis *diagnosis);

/* One line for each direction, and the conclusion. */
void print_gds_verify(const struct gds_run *run);
/* gdsio's result lines, and for several results a table. */
void print_gds_bench(const struct gds_run *run);
void json_add_gds_run(json_t *report, const struct gds_run *run, bool timed);

#endif
