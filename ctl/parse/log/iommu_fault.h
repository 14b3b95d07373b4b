/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's messages about DMA that an IOMMU refused: Intel's, AMD's and Arm's SMMUv3's. */
#ifndef PARSE_LOG_IOMMU_FAULT_H
#define PARSE_LOG_IOMMU_FAULT_H

#include "model/dma.h"
#include "model/pci.h"

/* Zero it before the first line. */
struct iommu_log {
	/* The last fault that was read. */
	struct iommu_fault fault;
	struct pci_addr device;
	bool has_domain; /* many messages give only the bus, device and function */

	int smmu_words_left; /* the SMMU prints an event as several lines */
};

/* Takes the log's next line, and returns whether that completed a fault. */
bool iommu_log_take(struct iommu_log *log, const char *line);
/* The name of the SMMU that @line comes from, or NULL. A machine may have many. */
const char *iommu_log_smmu(const char *line);
/* Whether the last fault came from the PCI function @addr. */
bool iommu_log_names(const struct iommu_log *log, struct pci_addr addr);

#endif
