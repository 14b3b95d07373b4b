/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the GPUDirect Storage prediction share. Each adds obstacles to a list. */
#ifndef ANALYSIS_GDS_PARTS_H
#define ANALYSIS_GDS_PARTS_H

#include "analysis/gds/obstacle.h"
#include "analysis/gds/predict.h"

struct gds_context {
	const struct node *node;
	const struct storage *storage;
	const routes *routes;
	const struct gds_question *question;
	LIST(const struct gpu) gpus; /* the possible targets of a read */
	bool coherent;
};

/* Fills in the mount's kind, layers and drives, and the obstacles to every direct route. */
void gds_follow_mount(const struct gds_context *c, struct gds_mount *mount);
/* Checks ACS and the IOMMU between each drive and its GPU. */
void gds_judge_paths(const struct gds_context *c, struct gds_mount *mount, bool uses_p2pdma);
void gds_judge_rdma(const struct gds_context *c, struct gds_mount *mount);

gds_obstacles gds_judge_nvfs(const struct gds_context *c, const struct gds_kind *kind);
/* @mount may be NULL, to ask about the node alone. */
gds_obstacles gds_judge_p2pdma(const struct gds_context *c, const struct gds_kind *kind,
			       const struct gds_mount *mount);

#endif
