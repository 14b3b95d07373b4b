// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "analysis/gds/predict.h"
#include "cmd/gds.h"
#include "gds/bench.h"
#include "util/units.h"

#define DEFAULT_BYTES GIB
#define BUFFERS_MAX_BYTES (8 * GIB)

static const char *file_option, *dir_option;
static int64_t size_option, io_type, transfer = -1, duration_s, numa_node = -1;
static bool compare;
static struct gds_workload load = { .job.io_bytes = MIB, .threads = 1 };

static const struct option_spec options[] = {
	{ "file", 'f', "FILE",
	  "one file shared by all threads; if it does not exist, a temporary file is used",
	  .text = &file_option },
	{ "directory", 'D', "DIR", "create a temporary file in DIR for each thread",
	  .text = &dir_option },
	{ "threads", 'w', "N", "threads, each with one request in flight (default: 1)",
	  .number = &load.threads, .min = 1, .max = 512 },
	{ "size", 's', "BYTES", "size of each file (default: 1G, or the whole of an existing file)",
	  .size = &size_option, .min = GDS_ALIGNMENT, .max = 65536 * GIB },
	{ "io-size", 'i', "BYTES", "size of each request (default: 1M)", .size = &load.job.io_bytes,
	  .min = GDS_ALIGNMENT, .max = GIB },
	{ "io-type", 'I', "N", "0 read, 1 write, 2 random read, 3 random write (default: 0)",
	  .number = &io_type, .max = 3 },
	{ "xfer-type", 'x', "N",
	  "0 direct to the GPU, 1 CPU only, 2 through the CPU to the GPU (default: 0)",
	  .number = &transfer, .max = 2 },
	{ "duration", 'T', "SECONDS", "run this long, instead of once over the data",
	  .number = &duration_s, .max = 86400 },
	{ "numa-node", 'n', "N", "run on this NUMA node's CPUs", .number = &numa_node,
	  .max = 1023 },
	{ "verify", 'V', .help = "compare every byte afterwards", .flag = &load.verify },
	{ "compare", .help = "run all three transfer types, and show them side by side",
	  .flag = &compare },
	{ 0 },
};

static const char *node_cpus(void)
{
	char *list;

	if (numa_node < 0)
		return NULL;
	if (fs_read(&FS_LIVE, fmt("/sys/devices/system/node/node%" PRId64 "/cpulist", numa_node),
		    &list, NULL))
		die(EXIT_USAGE, "there is no NUMA node %" PRId64, numa_node);
	return list;
}

static struct gds_target read_options(const strings *operands)
{
	struct gds_target place;

	if (operands->len || !file_option == !dir_option)
		die(EXIT_USAGE, "gds bench needs either -f FILE or -D DIR, and not both");
	if (compare && transfer >= 0)
		die(EXIT_USAGE, "--compare runs every transfer type, so it cannot be used with -x");
	gds_need_aligned("-i", load.job.io_bytes);
	if (load.threads * load.job.io_bytes > BUFFERS_MAX_BYTES)
		die(EXIT_USAGE, "threads (-w) times request size (-i) must not exceed %s",
		    size_text(BUFFERS_MAX_BYTES));
	load.write = io_type & 1;
	load.random = io_type & 2;
	load.duration_ns = duration_s * NS_PER_S;
	load.cpus = node_cpus();
	place = gds_find_target(file_option ? file_option : dir_option, file_option);
	if (dir_option && place.file)
		die(EXIT_USAGE, "-D needs a directory, and %s is not one", dir_option);
	if (load.write && place.block_device)
		die(EXIT_USAGE, "%s is a block device, and gdrctl never writes to block devices",
		    place.file);
	if (load.write && place.file && !gds_options.overwrite)
		die(EXIT_USAGE,
		    "%s exists, and writing would destroy its contents; use %s for temporary "
		    "files, or --overwrite",
		    place.file, shell_line("-D %s", place.dir));
	return place;
}

static void set_size(int64_t default_bytes)
{
	int64_t threads_per_file = dir_option ? 1 : load.threads,
		bytes = size_option ? size_option : default_bytes;

	if (bytes < threads_per_file * load.job.io_bytes)
		die(EXIT_USAGE, "a file of %s is too small for %s of %s; raise -s, or lower -i",
		    size_text(bytes), text_count(threads_per_file, "request"),
		    size_text(load.job.io_bytes));
	load.job.file_bytes = bytes - bytes % load.job.io_bytes;
}

static int open_existing(const struct gds_target *place, struct fault *fault)
{
	struct gds_file *file = pool_new(struct gds_file);
	int ret = gds_file_open(file, place->file, load.write, fault);

	if (ret)
		return ret;
	if (!load.write && size_option > file->bytes)
		die(EXIT_USAGE, "%s contains only %s; lower -s", place->file,
		    size_text(file->bytes));
	set_size(file->bytes || !load.write ? file->bytes : DEFAULT_BYTES);
	if (file->sparse && !load.write)
		print_warning("%s has holes, which are read without touching the drive",
			      place->file);
	list_add(&load.job.files, file);
	return load.write ? gds_check_room(place->dir, load.job.file_bytes - file->allocated_bytes,
					   fault) :
			    0;
}

static int create_files(const char *dir, struct fault *fault)
{
	int64_t count = dir_option ? load.threads : 1;
	int ret;

	set_size(DEFAULT_BYTES);
	ret = gds_check_room(dir, count * load.job.file_bytes, fault);
	for (; !ret && count > 0; count--) {
		struct gds_file *file = pool_new(struct gds_file);

		ret = gds_file_create(file, dir, fault);
		list_add(&load.job.files, file);
	}
	return ret;
}

static int run(const struct invocation *cli)
{
	static const enum gds_transfer all[] = { TRANSFER_CUFILE, TRANSFER_HOST, TRANSFER_STAGED };
	struct gds_target place = read_options(&cli->operands);
	struct gds_run run = { .path = place.file ? place.file : place.dir,
			       .threads = load.threads,
			       .io_bytes = load.job.io_bytes };
	const enum gds_transfer *first = &all[MAX(transfer, 0)];
	struct gds_result *setup_failure = pool_new(struct gds_result);
	struct evidence evidence;
	const char *busy;
	int ret;

	evidence = gds_gather(cli, run.path, *first == TRANSFER_HOST);
	busy = gds_choose_gpu(&evidence, &load.job);
	if (busy && *first != TRANSFER_HOST)
		ret = fault_unsupported(&setup_failure->fault, STEP_OPEN, busy);
	else
		ret = place.file ? open_existing(&place, &setup_failure->fault) :
				   create_files(place.dir, &setup_failure->fault);
	run.device = *first == TRANSFER_HOST ? NULL : load.job.device;
	run.dataset_bytes = load.job.file_bytes * (int64_t)load.job.files.len;
	if (load.job.mount) {
		run.host_ceiling_mbps = gds_ceiling_mbps(load.job.mount, NULL);
		run.ceiling_mbps = gds_ceiling_mbps(load.job.mount, evidence.gds->question.gpu);
	}
	if (ret) {
		setup_failure->transfer = *first;
		setup_failure->write = load.write;
		gds_set_outcome(setup_failure, ret);
		list_add(&run.results, setup_failure);
	} else {
		gds_bench(&load, first, compare ? ARRAY_SIZE(all) : 1, &run);
		if (file_option && !place.file && !text_is(file_option, place.dir))
			run.note = fmt("%s does not exist, so a temporary file was used instead.",
				       file_option);
	}
	return gds_finish(cli, &evidence, &run, true);
}

const struct command gds_bench_command = {
	.name = "gds bench",
	.summary = "measure storage throughput, latency and CPU cost, with gdsio's main options",
	.description =
		"Reads or writes with O_DIRECT, using GPU or host memory, and prints a result line "
		"in gdsio's format. A direct transfer that falls back to the CPU counts as a "
		"failure. Writes only to its own temporary files, unless you add --overwrite.",
	.example = "gdrctl gds bench -D /scratch -w 8 -s 1G -i 1M -T 10 --compare",
	.options = { options, gds_transfer_options, verbose_option, report_options },
	.max_operands = 1,
	.run = run,
};
