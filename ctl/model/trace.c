// SPDX-License-Identifier: GPL-2.0
#include "model/trace.h"

#include "util/units.h"

#define KERNEL_ENOTSUPP 524

const char *call_kind_name(enum call_kind kind)
{
	static const char *const names[NR_CALL_KINDS] = {
		"lost",	     "acquire", "get_pages",  "dma_map",  "dma_unmap", "put_pages",
		"release",   "revoke",	"invalidate", "gpu_pin",  "gpu_pin",   "gpu_unpin",
		"gpu_unpin", "gpu_map", "gpu_unmap",  "gpu_free", "probes",
	};

	return names[kind];
}

const char *refusal_name(enum refusal refusal)
{
	static const char *const names[NR_REFUSALS] = {
		"none", "no-client", "gpu-refused", "bar1-full", "pin-failed", "map-failed",
	};

	return names[refusal];
}

const char *refusal_text(enum refusal refusal)
{
	static const char *const texts[NR_REFUSALS] = {
		[REFUSAL_NONE] = "nothing refused",
		[REFUSAL_NO_CLIENT] = "no peer-memory client claimed the address",
		[REFUSAL_GPU] = "the GPU driver refused the range",
		[REFUSAL_BAR1] = "BAR1 is full, or the GPU driver is out of memory",
		[REFUSAL_PIN] = "the peer-memory client could not pin the pages",
		[REFUSAL_MAP] = "the DMA mapping for this NIC failed",
	};

	return texts[refusal];
}

const char *kernel_errno_text(int err)
{
	return err == KERNEL_ENOTSUPP ? "ENOTSUPP (unsupported mode or topology)" : errno_text(err);
}

const char *registration_failure(const struct registration *r)
{
	return fmt("%s: %s%s%s", call_kind_name(r->refused_in), refusal_text(r->refusal),
		   r->refusal == REFUSAL_MAP && r->has_nic ? fmt(" (%s)", pci_addr_text(r->nic)) :
							     "",
		   r->err ? fmt(", %s", kernel_errno_text(r->err)) : "");
}
