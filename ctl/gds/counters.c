// SPDX-License-Identifier: GPL-2.0
#include "gds/counters.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/storage.h"
#include "sys/fs.h"
#include "util/units.h"

/* A newer libcufile may write a larger struct. */
#define STATISTICS_BYTES (16 * sizeof(cufile_statistics))

struct nvfs_counters gds_nvfs_counters(void)
{
	const struct fs live = FS_LIVE;
	char *text;
	int ret = fs_read(&live, NVFS_PROC "/stats", &text, NULL);

	return parse_nvfs_stats(ret ? fact_error(ret) : fact_text(text));
}

struct gds_counters gds_counters_read(const struct gds_engine *engine, bool write)
{
	struct nvfs_counters counters = gds_nvfs_counters();
	struct gds_counters counts = { write ? counters.written_mib : counters.read_mib };
	cufile_statistics *statistics = pool_alloc(STATISTICS_BYTES);

	counts.has_requests = engine->cufile && engine->cufile->cuFileGetStatsL3 &&
			      !engine->cufile->cuFileGetStatsL3(statistics).err &&
			      statistics->nr_gpus <= ARRAY_SIZE(statistics->gpus);
	for (size_t i = 0; counts.has_requests && i < ARRAY_SIZE(statistics->gpus); i++) {
		const struct cufile_counts *gpu = write ? &statistics->gpus[i].writes :
							  &statistics->gpus[i].reads;

		counts.requests.bytes += gpu->bytes;
		counts.requests.p2pdma += gpu->p2pdma;
		counts.requests.nvfs += gpu->nvfs;
		counts.requests.posix += gpu->posix;
	}
	return counts;
}

static void set_route(struct gds_result *result, enum gds_route route, const char *basis)
{
	result->route = route;
	snprintf(result->basis, sizeof(result->basis), "%s", basis);
}

/*
 * cuFile's counters cover only this process. If its byte count differs from ours, the struct has
 * another layout or counting is off, and this returns false.
 */
static bool route_from_cufile(const struct gds_counters *before, const struct gds_counters *after,
			      struct gds_result *result)
{
	unsigned long long p2pdma = after->requests.p2pdma - before->requests.p2pdma;
	unsigned long long nvfs = after->requests.nvfs - before->requests.nvfs;
	unsigned long long posix = after->requests.posix - before->requests.posix;

	if (!before->has_requests || !after->has_requests || !(p2pdma | nvfs | posix) ||
	    after->requests.bytes - before->requests.bytes != (uint64_t)result->bytes)
		return false;
	set_route(result,
		  posix		? GDS_CPU :
		  p2pdma > nvfs ? GDS_P2PDMA :
				  GDS_NVFS,
		  fmt("cuFile counted %llu nvidia-fs, %llu P2PDMA and %llu POSIX requests", nvfs,
		      p2pdma, posix));
	return true;
}

static void route_from_nvfs(const struct gds_engine *engine, const struct gds_counters *before,
			    const struct gds_counters *after, struct gds_result *result)
{
	const struct gds_job *job = engine->job;
	const struct gds_kind *kind = job->mount ? job->mount->kind : NULL;
	bool p2pdma = gds_p2pdma_enabled(&job->node->storage) && (!kind || kind->p2pdma_key);
	bool counted = known(before->nvfs_mib) && known(after->nvfs_mib);
	int64_t rise = after->nvfs_mib.num - before->nvfs_mib.num, expected = result->bytes / MIB;
	const char *count = fmt("nvidia-fs counted %" PRId64 " of the %" PRId64 " MiB", rise,
				expected);

	if (counted && expected && rise >= expected && engine->alone &&
	    !fact_above(gds_nvfs_counters().processes, 1))
		set_route(result, GDS_NVFS, count);
	else if (counted && rise >= expected)
		set_route(result, GDS_UNKNOWN,
			  expected ? "nvidia-fs's counters cover the whole node, and other "
				     "processes are using it" :
				     "nvidia-fs counts only whole MiB; transfer at least 1 MiB");
	else if (counted && rise < 0)
		set_route(result, GDS_UNKNOWN,
			  "nvidia-fs's counters were reset during the transfer");
	else if (p2pdma)
		set_route(result, GDS_UNKNOWN,
			  "nvidia-fs does not count P2PDMA transfers, and libcufile gave no counts "
			  "(they need version 1.15 or later)");
	else if (!node_module(job->node, "nvidia_fs") && known(job->node->kernel.module_list) &&
		 !counted)
		set_route(result, GDS_CPU,
			  "nvidia-fs is not loaded, and P2PDMA is not enabled in cuFile");
	else if (!counted)
		set_route(result, GDS_UNKNOWN,
			  "nvidia-fs's counters are off; to turn them on, run as root: echo 1 > "
			  "/sys/module/nvidia_fs/parameters/rw_stats_enabled");
	else if (kind && kind->write_key)
		set_route(result, GDS_UNKNOWN,
			  fmt("%s, but it may not count I/O on %s", count, kind->name));
	else
		set_route(result, GDS_CPU, count);
}

/* XFS and ext4 hand a direct request's pages to the drive, which does the DMA or refuses. */
static void route_for_p2pmem(const struct gds_mount *mount, struct gds_result *result)
{
	if (mount->kind == &gds_kinds[KIND_NVME] || mount->kind == &gds_kinds[KIND_NVME_OF])
		set_route(result, GDS_P2PDMA,
			  fmt("%s did direct I/O on the device's own pages", mount->mount->type));
	else
		set_route(result, GDS_UNKNOWN,
			  "the drive is not NVMe, and its driver may have copied with the CPU");
}

int gds_confirm_route(const struct gds_engine *engine, const struct gds_counters *before,
		      const struct gds_file *file, struct gds_result *result)
{
	struct gds_counters after = gds_counters_read(engine, result->write);

	if (!engine->cufile && engine->transfer != TRANSFER_P2PMEM)
		result->route = GDS_CPU;
	else if (file->sparse && !result->write)
		set_route(result, GDS_UNKNOWN,
			  "the file is sparse, and reading a hole does not use the drive");
	else if (!engine->cufile)
		route_for_p2pmem(engine->job->mount, result);
	else if (!route_from_cufile(before, &after, result))
		route_from_nvfs(engine, before, &after, result);
	if (!engine->cufile || result->route != GDS_CPU)
		return 0;
	return fault_set(&result->fault, STEP_COMPLETE, 0,
			 "cuFile copied through the CPU, although compatibility mode was disabled: "
			 "%s",
			 result->basis);
}
