/* SPDX-License-Identifier: GPL-2.0 */
/* Evidence about a NIC's DMA, gathered after a transfer failed. These structs hold no pointers. */
#ifndef MODEL_DMA_H
#define MODEL_DMA_H

#include "util/text.h"

enum iommu_fault_kind {
	IOMMU_FAULT_NONE,
	IOMMU_FAULT_OTHER, /* such as damaged tables, or a device that the IOMMU does not know */
	IOMMU_FAULT_DENIED, /* not mapped for this direction, or not at all */
	IOMMU_FAULT_UNMAPPED,
};

/* A DMA that the IOMMU refused. */
struct iommu_fault {
	enum iommu_fault_kind kind;
	bool write;
	uint64_t address;
	char bar_owner[20]; /* the PCI function whose BAR contains the address, or empty */
	int bar;
	char code[48]; /* the reason as the kernel logged it: "fault reason 0x05" */
};

/* The result of copying GPU memory to host memory through the NIC, and then back. */
enum gpu_access {
	ACCESS_UNTRIED,
	ACCESS_WORKS,
	ACCESS_NO_READ,
	ACCESS_NO_WRITE, /* the NIC reads the right data, but cannot write */
	ACCESS_MISPLACED, /* the NIC reads another part of the buffer */
	ACCESS_REVOKED, /* the NIC refuses the region's key, but a new region works */
};

struct dma_evidence {
	enum gpu_access access;
	int64_t shift_bytes; /* for ACCESS_MISPLACED: the offset of the data that was read */
	struct iommu_fault iommu;
	int log_err; /* why the kernel log could not be read, or 0 */
};

/* "the IOMMU refused the NIC's read at I/O address 0xd0000000 ..., which is in BAR 1 of ..." */
const char *iommu_fault_text(const struct iommu_fault *fault);
/* NULL for ACCESS_UNTRIED. */
const char *gpu_access_text(const struct dma_evidence *dma);

#endif
