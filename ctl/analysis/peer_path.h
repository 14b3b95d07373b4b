/* SPDX-License-Identifier: GPL-2.0 */
/* What can block or divert the traffic between a GPU and a NIC: ACS and the IOMMU. */
#ifndef ANALYSIS_PEER_PATH_H
#define ANALYSIS_PEER_PATH_H

#include "model/result.h"

/* The bridges between @route's GPU and @nic that send peer traffic to the root complex. */
pci_path redirecting_bridges(const struct route *route, const struct pci_dev *nic);
/* The route's NIC, if the host's IOMMU could affect its DMA; else NULL. */
const struct pci_dev *nic_behind_host_iommu(const struct node *node, const struct route *route);
/* Whether an x86 host translates the DMA of that route's NIC. */
bool iommu_translates_route(const struct node *node, const struct route *route);
/* The transfer did not complete and no evidence explains it, so ACS or the IOMMU is suspect. */
bool incomplete_without_cause(const results *list, const struct result *result);
/* Whether only that GPU's transfers through @nic did not complete, for no known cause. */
bool gpu_transfer_failed(const results *list, const struct gpu *gpu, const struct rdma_dev *nic);

#endif
