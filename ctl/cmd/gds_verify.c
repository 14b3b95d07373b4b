// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/gds/predict.h"
#include "cmd/gds.h"
#include "gds/verify.h"
#include "util/units.h"

#define DEFAULT_BYTES (16 * MIB)
#define CUFILE_IO_BYTES (16 * MIB)
/* A drive's peer-to-peer memory is small, and its driver needs some. */
#define P2PMEM_IO_BYTES MIB

static const char *file_option;
static int64_t size_option;

static const struct option_spec options[] = {
	{ "file", 'f', "FILE",
	  "use FILE instead of PATH; if it does not exist, a temporary file in the same directory "
	  "is used",
	  .text = &file_option },
	{ "size", 's', "BYTES",
	  "bytes to transfer in each direction (default: 16M, or all of a smaller file)",
	  .size = &size_option, .min = GDS_ALIGNMENT, .max = 1024 * GIB },
	{ 0 },
};

static struct gds_target find_place(const strings *operands)
{
	struct gds_target place;

	if (!operands->len == !file_option)
		die(EXIT_USAGE, "gds verify needs one directory or file, as PATH or with -f");
	if (gds_options.p2pmem && gds_options.gpu)
		die(EXIT_USAGE, "--p2pmem replaces the GPU, so it cannot be used with -d");
	gds_need_aligned("-s", size_option);
	place = gds_find_target(file_option ? file_option : operands->at[0], file_option);
	if (place.block_device)
		die(EXIT_USAGE,
		    "%s is a block device, and gdrctl never writes to block devices; give a "
		    "directory on it instead",
		    place.file);
	return place;
}

static int add_temporary(struct gds_verification *verification, const char *dir,
			 struct fault *fault)
{
	struct gds_file *file = pool_new(struct gds_file);
	int ret = gds_check_room(dir, verification->job.file_bytes, fault);

	ret = ret ? ret : gds_file_create(file, dir, fault);
	if (ret)
		return ret;
	verification->sink = file;
	list_add(&verification->job.files, file);
	return 0;
}

static int open_existing(struct gds_verification *verification, const struct gds_target *place,
			 struct fault *fault)
{
	struct gds_file *file = verification->source = pool_new(struct gds_file);
	int ret = gds_file_open(file, place->file, gds_options.overwrite, fault);
	int64_t aligned_bytes = file->bytes / GDS_ALIGNMENT * GDS_ALIGNMENT;

	if (ret)
		return ret;
	list_add(&verification->job.files, file);
	if (gds_options.overwrite) {
		verification->sink = file;
		return gds_check_room(place->dir,
				      verification->job.file_bytes - file->allocated_bytes, fault);
	}
	if (!aligned_bytes || size_option > aligned_bytes)
		die(EXIT_USAGE,
		    "%s is too small (%s) and will not be written to; give its directory to use a "
		    "temporary file",
		    place->file, size_text(file->bytes));
	verification->job.file_bytes = MIN(verification->job.file_bytes, aligned_bytes);
	add_temporary(verification, place->dir, &verification->no_write);
	return 0;
}

static int open_files(struct gds_verification *verification, const struct gds_target *place,
		      struct fault *fault)
{
	const struct gds_kind *kind = verification->job.mount ? verification->job.mount->kind :
								NULL;
	int ret;

	verification->overwrite_source = !place->file || gds_options.overwrite;
	ret = place->file ? open_existing(verification, place, fault) :
			    add_temporary(verification, place->dir, fault);
	if (!place->file)
		verification->source = verification->sink;
	if (kind && kind->write_key &&
	    cufile_flag(&verification->job.node->storage.config, kind->write_key) != ANSWER_YES) {
		verification->sink = NULL;
		fault_unsupported(&verification->no_write, STEP_OPEN,
				  fmt("cuFile writes to %s through the CPU unless %s is true",
				      kind->name, kind->write_key));
	}
	return ret;
}

static int run(const struct invocation *cli)
{
	struct gds_target place = find_place(&cli->operands);
	struct gds_run run = { .path = place.file ? place.file : place.dir, .threads = 1 };
	struct evidence evidence = gds_gather(cli, run.path, false);
	struct gds_verification verification = { .transfer = gds_options.p2pmem ? TRANSFER_P2PMEM :
										  TRANSFER_CUFILE };
	struct gds_result *setup_failure = pool_new(struct gds_result);
	const char *obstacle = gds_choose_gpu(&evidence, &verification.job);
	int ret;

	if (!obstacle && gds_options.p2pmem)
		obstacle = gds_p2pmem_risk(verification.job.mount);
	verification.job.file_bytes = size_option ? size_option : DEFAULT_BYTES;
	ret = obstacle ? fault_unsupported(&setup_failure->fault, STEP_OPEN, obstacle) :
			 open_files(&verification, &place, &setup_failure->fault);
	run.device = verification.job.device;
	run.dataset_bytes = verification.job.file_bytes;
	run.io_bytes = verification.job.io_bytes =
		MIN(run.dataset_bytes, gds_options.p2pmem ? P2PMEM_IO_BYTES : CUFILE_IO_BYTES);
	if (ret) {
		setup_failure->transfer = verification.transfer;
		gds_set_outcome(setup_failure, ret);
		list_add(&run.results, setup_failure);
	} else {
		gds_verify(&verification, &run);
		if (place.file && verification.sink && verification.sink->ours)
			run.note = "That file was only read; writes went to a temporary file in "
				   "the same directory.";
		else if (file_option && !place.file && !text_is(file_option, place.dir))
			run.note = fmt("%s does not exist, so a temporary file was used instead.",
				       file_option);
	}
	return gds_finish(cli, &evidence, &run, false);
}

const struct command gds_verify_command = {
	.name = "gds verify",
	.operands = "PATH",
	.summary = "test reads and writes between storage and GPU memory, and show their route",
	.description = "Writes a test pattern to a temporary file in the directory PATH, reads it "
		       "into GPU memory through cuFile with compatibility mode disabled, and "
		       "compares every byte. Then tests the opposite direction. Reports which "
		       "route the data took, if that can be determined. An existing file is only "
		       "read, unless you add --overwrite.",
	.example = "gdrctl gds verify /scratch -d 0 -s 64M",
	.options = { options, gds_transfer_options, p2pmem_option, verbose_option, report_options },
	.max_operands = 1,
	.run = run,
};
