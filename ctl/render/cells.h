/* SPDX-License-Identifier: GPL-2.0 */
/* Facts as short texts: NULL for what is absent, "unknown" for what was not read. */
#ifndef RENDER_CELLS_H
#define RENDER_CELLS_H

#include "model/route.h"

const char *cell_text(struct fact fact);
const char *cell_number(struct fact fact);
const char *cell_size(struct fact bytes);
const char *cell_switch(struct fact fact, const char *on, const char *off);
const char *cell_rate(struct fact mbps);
/* "32 GT/s x16" */
const char *cell_link(struct fact speed_mts, struct fact width);
/* "NVIDIA 570.172.08 (open)", or the module's name; NULL if it is not loaded. */
const char *cell_gpu_driver(const struct node *node, enum gpu_vendor vendor);
const char *cell_acs(struct fact acs_ctrl);
const char *cell_p2pdma(enum p2pdma verdict);

#endif
