/* SPDX-License-Identifier: GPL-2.0 */
/* The topology matrix, for every format that shows it. */
#ifndef RENDER_TOPO_H
#define RENDER_TOPO_H

#include "model/route.h"

/* A short heading for each device, in nvidia-smi's style: GPU0, NIC0. */
strings topology_short_names(const struct topology *topology);
const char *topology_distance_cell(const struct topology *topology, size_t row, size_t column);

#endif
