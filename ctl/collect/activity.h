/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a job is using a device right now. Live systems only. */
#ifndef COLLECT_ACTIVITY_H
#define COLLECT_ACTIVITY_H

#include "model/node.h"

bool gpu_in_use(const struct gpu *gpu);

#endif
