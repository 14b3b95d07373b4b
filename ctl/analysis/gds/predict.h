/* SPDX-License-Identifier: GPL-2.0 */
/* The route that a read into GPU memory takes from each mount, and its obstacles. */
#ifndef ANALYSIS_GDS_PREDICT_H
#define ANALYSIS_GDS_PREDICT_H

#include "model/gds.h"
#include "model/route.h"

struct gds_plan *gds_predict(const struct node *node, const routes *gpus,
			     const struct gds_question *question);
/* Why --p2pmem must not be tried on @mount, or NULL. @mount may be NULL. */
const char *gds_p2pmem_risk(const struct gds_mount *mount);
/* What PCIe can carry between the mount's drives and @gpu, or the host; 0 if that is not known. */
int64_t gds_ceiling_mbps(const struct gds_mount *mount, const struct gpu *gpu);

#endif
