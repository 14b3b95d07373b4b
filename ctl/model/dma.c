// SPDX-License-Identifier: GPL-2.0
#include "model/dma.h"

#include <inttypes.h>

#include "util/units.h"

const char *iommu_fault_text(const struct iommu_fault *fault)
{
	return fmt("the IOMMU refused the NIC's %s at I/O address 0x%" PRIx64 " (%s)%s",
		   fault->write ? "write" : "read", fault->address, fault->code,
		   *fault->bar_owner ?
			   fmt(", which is in BAR %d of %s", fault->bar, fault->bar_owner) :
			   "");
}

const char *gpu_access_text(const struct dma_evidence *dma)
{
	switch (dma->access) {
	case ACCESS_WORKS:
		return "a retry between this GPU memory and host memory worked";
	case ACCESS_NO_READ:
		return "the NIC cannot read this GPU memory correctly";
	case ACCESS_NO_WRITE:
		return "the NIC reads this GPU memory correctly, but cannot write to it";
	case ACCESS_MISPLACED:
		return fmt("the NIC reads data from %s %s the requested address",
			   size_text(llabs(dma->shift_bytes)),
			   dma->shift_bytes > 0 ? "after" : "before");
	case ACCESS_REVOKED:
		return "the NIC no longer accepts this memory region's key, but a newly registered "
		       "region works";
	case ACCESS_UNTRIED:
		break;
	}
	return NULL;
}
