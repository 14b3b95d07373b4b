// SPDX-License-Identifier: GPL-2.0
#include "xfer/access.h"

#include <infiniband/verbs.h>

#include "util/units.h"

/* A mapping that is off by a few GPU pages still overlaps a buffer of this size. */
#define NEW_REGION_BYTES ((size_t)MIB)

struct access_probe {
	struct nic *nic;
	int64_t timeout_ns;
	struct fault *fault;
	int64_t shift_bytes;
};

/*
 * Writes only after a read returned the right data, so it never writes to memory that is not ours.
 */
static enum gpu_access read_then_write(struct access_probe *probe, struct region *gpu,
				       struct region *host)
{
	struct transfer read = { probe->nic, gpu, host, gpu->buffer.bytes, probe->timeout_ns };
	struct transfer write = { probe->nic, host, gpu, read.bytes, read.timeout_ns };
	enum gpu_access failure = ACCESS_NO_READ;

	if (!transfer_run(&read, OP_READ, probe->fault)) {
		if (!transfer_run(&write, OP_WRITE, probe->fault))
			return ACCESS_WORKS;
		failure = ACCESS_NO_WRITE;
	} else if (probe->fault->step == STEP_COMPARE &&
		   pattern_find_shift(host->buffer.host, read.bytes, read.stream,
				      &probe->shift_bytes)) {
		return ACCESS_MISPLACED;
	}
	return fault_is_bad_dma(probe->fault) ? failure : ACCESS_UNTRIED;
}

static enum gpu_access try_region(struct access_probe *probe, struct region *gpu)
{
	const struct buffer_spec spec = { MEMORY_HOST };
	enum gpu_access access = ACCESS_UNTRIED;
	struct region host = { 0 };

	if (!region_open(&host, probe->nic, &spec, gpu->buffer.bytes, probe->fault))
		access = read_then_write(probe, gpu, &host);
	region_close(&host, probe->nic);
	return access;
}

static enum gpu_access try_new_region(struct access_probe *probe, const struct buffer_spec *spec)
{
	enum gpu_access access = ACCESS_UNTRIED;
	struct region gpu = { 0 };

	if (!region_open(&gpu, probe->nic, spec, NEW_REGION_BYTES, probe->fault))
		access = try_region(probe, &gpu);
	region_close(&gpu, probe->nic);
	return access;
}

void access_check(const struct transfer *failed, struct dma_evidence *dma, struct fault *progress)
{
	struct access_probe probe = { failed->nic, failed->timeout_ns, progress };

	dma->access = try_region(&probe, failed->from);
	if (dma->access == ACCESS_WORKS)
		dma->access = try_region(&probe, failed->to);
	if (dma->access == ACCESS_NO_READ) {
		bool key_refused = progress->wc_status == IBV_WC_REM_ACCESS_ERR;
		enum gpu_access retried = try_new_region(&probe, &failed->from->buffer.spec);

		if (retried == ACCESS_MISPLACED)
			dma->access = retried;
		else if (retried == ACCESS_WORKS && key_refused)
			dma->access = ACCESS_REVOKED;
	}
	dma->shift_bytes = probe.shift_bytes;
}

/* No read comes before the write: QEMU's IOMMU reports no fault on a page that it has cached. */
void access_repeat(struct nic *nic, const struct buffer_spec *spec, enum gpu_access failure,
		   int64_t timeout_ns, struct fault *progress)
{
	const struct buffer_spec host_spec = { MEMORY_HOST };
	const bool write = failure == ACCESS_NO_WRITE;
	struct region gpu = { 0 }, host = { 0 };
	struct transfer transfer = { nic, write ? &host : &gpu, write ? &gpu : &host,
				     NEW_REGION_BYTES, timeout_ns };

	if (!region_open(&gpu, nic, spec, transfer.bytes, progress) &&
	    !region_open(&host, nic, &host_spec, transfer.bytes, progress))
		transfer_run(&transfer, write ? OP_WRITE : OP_READ, progress);
	region_close(&host, nic);
	region_close(&gpu, nic);
}
