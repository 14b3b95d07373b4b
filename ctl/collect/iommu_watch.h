/* SPDX-License-Identifier: GPL-2.0 */
/* Catches the IOMMU's faults in the kernel log while a transfer runs. Live systems only. */
#ifndef COLLECT_IOMMU_WATCH_H
#define COLLECT_IOMMU_WATCH_H

#include "model/dma.h"
#include "model/node.h"

/* The kernel logs only a few faults in each period of this length. */
#define IOMMU_LOG_PERIOD_MS 5000

struct iommu_watch {
	int log; /* a descriptor, or -errno. A child process shares its position. */
};

struct iommu_watch iommu_watch_open(void);
void iommu_watch_close(const struct iommu_watch *watch);
/* Skips what has been logged so far. */
void iommu_watch_restart(const struct iommu_watch *watch);
/* Stores in @dma the most informative fault logged for @nic since the last call, if any. */
void iommu_watch_collect(const struct iommu_watch *watch, const struct node *node,
			 const struct rdma_dev *nic, struct dma_evidence *dma);
/* Whether the log has a fault of any device. If so, the kernel may be rate-limiting new ones. */
bool iommu_log_has_faults(void);

#endif
