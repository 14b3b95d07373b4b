// SPDX-License-Identifier: GPL-2.0
#include "gds/counters.h"

#include <inttypes.h>
#include <stdio.h>

#include "parse/storage.h"
#include "sys/fs.h"
#include "util/units.h"

/* A later library may have added to the statistics. */
#define STATISTICS_ROOM (16 * sizeof(cufile_statistics))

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
	struct gds_counters witness = { write ? counters.written_mib : counters.read_mib };
	cufile_statistics *statistics = pool_alloc(STATISTICS_ROOM);

	witness.tallied = engine->cufile && engine->cufile->cuFileGetStatsL3 &&
			  !engine->cufile->cuFileGetStatsL3(statistics).err &&
			  statistics->nr_gpus <= ARRAY_SIZE(statistics->gpus);
	for (size_t i = 0; witness.tallied && i < ARRAY_SIZE(statistics->gpus); i++) {
		const struct cufile_tally *gpu = write ? &statistics->gpus[i].writes :
							 &statistics->gpus[i].reads;

		witness.tally.bytes += gpu->bytes;
		witness.tally.p2pdma += gpu->p2pdma;
		witness.tally.nvfs += gpu->nvfs;
		witness.tally.posix += gpu->posix;
	}
	return witness;
}

static void say(struct gds_result *result, enum gds_route route, const char *basis)
{
	result->route = route;
	snprintf(result->basis, sizeof(result->basis), "%s", basis);
}

/* They are this process's alone. Bytes that do not add up mean another layout, or no counting. */
static bool judge_by_library(const struct gds_counters *before, const struct gds_counters *after,
			     struct gds_result *result)
{
	unsigned long long p2pdma = after->tally.p2pdma - before->tally.p2pdma;
	unsigned long long nvfs = after->tally.nvfs - before->tally.nvfs;
	unsigned long long posix = after->tally.posix - before->tally.posix;

	if (!before->tallied || !after->tallied || !(p2pdma | nvfs | posix) ||
	    after->tally.bytes - before->tally.bytes != (uint64_t)result->bytes)
		return false;
	say(result,
	    posix	  ? GDS_CPU :
	    p2pdma > nvfs ? GDS_P2PDMA :
			    GDS_NVFS,
	    fmt("cuFile counted requests: %llu by nvidia-fs, %llu by P2PDMA and %llu by POSIX "
		"calls",
		nvfs, p2pdma, posix));
	return true;
}

static void judge_by_driver(const struct gds_engine *engine, const struct gds_counters *before,
			    const struct gds_counters *after, struct gds_result *result)
{
	const struct gds_job *job = engine->job;
	const struct gds_kind *kind = job->mount ? job->mount->kind : NULL;
	bool p2pdma = gds_asks_p2pdma(&job->node->storage) && (!kind || kind->p2pdma_key);
	bool counted = known(before->nvfs_mib) && known(after->nvfs_mib);
	int64_t rise = after->nvfs_mib.num - before->nvfs_mib.num, due = result->bytes / MIB;
	const char *count = fmt("nvidia-fs counted %" PRId64 " of the %" PRId64 " MiB", rise, due);

	if (counted && due && rise >= due && engine->alone &&
	    !fact_above(gds_nvfs_counters().processes, 1))
		say(result, GDS_NVFS, count);
	else if (counted && rise >= due)
		say(result, GDS_UNKNOWN,
		    due ? "nvidia-fs counts for the whole node, and other processes are using it" :
			  "nvidia-fs counts whole MiB, so move at least one");
	else if (counted && rise < 0)
		say(result, GDS_UNKNOWN, "nvidia-fs's counters were reset meanwhile");
	else if (p2pdma)
		say(result, GDS_UNKNOWN,
		    "P2PDMA passes nvidia-fs's counters by, and this libcufile gave no count of "
		    "its own; those from 1.15 can");
	else if (!node_module(job->node, "nvidia_fs") && known(job->node->kernel.module_list) &&
		 !counted)
		say(result, GDS_CPU, "nvidia-fs is not loaded, and P2PDMA is not asked for");
	else if (!counted)
		say(result, GDS_UNKNOWN,
		    "nvidia-fs is not counting; as root, echo 1 > "
		    "/sys/module/nvidia_fs/parameters/rw_stats_enabled");
	else if (kind && kind->write_key)
		say(result, GDS_UNKNOWN, fmt("%s, but it need not see %s", count, kind->name));
	else
		say(result, GDS_CPU, count);
}

/* XFS and ext4 hand a direct request's pages to the drive, which does the DMA or refuses. */
static void judge_p2pmem(const struct gds_mount *mount, struct gds_result *result)
{
	if (mount->kind == &gds_kinds[KIND_NVME] || mount->kind == &gds_kinds[KIND_NVME_OF])
		say(result, GDS_P2PDMA,
		    fmt("%s did direct I/O on the device's own pages", mount->mount->type));
	else
		say(result, GDS_UNKNOWN,
		    "the drive is not NVMe, and its driver may have copied with the CPU");
}

int gds_confirm_route(const struct gds_engine *engine, const struct gds_counters *before,
		      const struct gds_file *file, struct gds_result *result)
{
	struct gds_counters after = gds_counters_read(engine, result->write);

	if (!engine->cufile && engine->transfer != TRANSFER_P2PMEM)
		result->route = GDS_CPU;
	else if (file->sparse && !result->write)
		say(result, GDS_UNKNOWN, "the file has holes, which are read without the drive");
	else if (!engine->cufile)
		judge_p2pmem(engine->job->mount, result);
	else if (!judge_by_library(before, &after, result))
		judge_by_driver(engine, before, &after, result);
	if (!engine->cufile || result->route != GDS_CPU)
		return 0;
	return fault_set(&result->fault, STEP_COMPLETE, 0,
			 "cuFile copied through the CPU, although that was forbidden: %s",
			 result->basis);
}
