// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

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
	  "instead of PATH; if there is no such file, a temporary one beside it",
	  .text = &file_option },
	{ "size", 's', "BYTES", "how much to move each way (16M, or all of a smaller file)",
	  .size = &size_option, .min = GDS_ALIGNMENT, .max = 1024 * GIB },
	{ 0 },
};

static struct gds_place find_place(const strings *operands)
{
	struct gds_place place;

	if (!operands->len == !file_option)
		die(EXIT_USAGE, "gds verify needs one directory or file, as PATH or with -f");
	if (gds_options.p2pmem && gds_options.gpu)
		die(EXIT_USAGE, "--p2pmem takes the place of a GPU, so leave -d out");
	gds_need_aligned("-s", size_option);
	place = gds_find_place(file_option ? file_option : operands->at[0], file_option);
	if (place.block_device)
		die(EXIT_USAGE,
		    "%s is a block device, which is never written; give a directory on it",
		    place.file);
	return place;
}

static int add_temporary(struct gds_proof *proof, const char *dir, struct fault *fault)
{
	struct gds_file *file = pool_new(struct gds_file);
	int ret = gds_check_room(dir, proof->job.file_bytes, fault);

	ret = ret ? ret : gds_file_create(file, dir, fault);
	if (ret)
		return ret;
	proof->sink = file;
	list_add(&proof->job.files, file);
	return 0;
}

static int open_existing(struct gds_proof *proof, const struct gds_place *place,
			 struct fault *fault)
{
	struct gds_file *file = proof->source = pool_new(struct gds_file);
	int ret = gds_file_open(file, place->file, gds_options.overwrite, fault);
	int64_t whole = file->bytes / GDS_ALIGNMENT * GDS_ALIGNMENT;

	if (ret)
		return ret;
	list_add(&proof->job.files, file);
	if (gds_options.overwrite) {
		proof->sink = file;
		return gds_check_room(place->dir, proof->job.file_bytes - file->allocated_bytes,
				      fault);
	}
	if (!whole || size_option > whole)
		die(EXIT_USAGE,
		    "%s holds only %s, and is only read; give its directory for a temporary file",
		    place->file, size_text(file->bytes));
	proof->job.file_bytes = MIN(proof->job.file_bytes, whole);
	add_temporary(proof, place->dir, &proof->no_write);
	return 0;
}

static int open_files(struct gds_proof *proof, const struct gds_place *place, struct fault *fault)
{
	const struct gds_kind *kind = proof->job.mount ? proof->job.mount->kind : NULL;
	int ret;

	proof->overwrite_source = !place->file || gds_options.overwrite;
	ret = place->file ? open_existing(proof, place, fault) :
			    add_temporary(proof, place->dir, fault);
	if (!place->file)
		proof->source = proof->sink;
	if (kind && kind->write_key &&
	    cufile_flag(&proof->job.node->storage.config, kind->write_key) != ANSWER_YES) {
		proof->sink = NULL;
		fault_unsupported(&proof->no_write, STEP_OPEN,
				  fmt("cuFile writes to %s through the CPU unless %s is true",
				      kind->name, kind->write_key));
	}
	return ret;
}

/* md takes a refused request for a bad drive, and may drop that drive from its array. */
static const char *risk_to_array(const struct gds_mount *mount)
{
	if (!gds_options.p2pmem || (mount && mount->route == GDS_P2PDMA))
		return NULL;
	if (!mount || !mount->drives.len ||
	    (!text_is(mount->mount->type, "xfs") && !text_is(mount->mount->type, "ext4")))
		return "not tried: --p2pmem needs XFS or ext4 on drives that can be seen";
	list_each(block, &mount->layers)
		if (text_is(block->kind, "md") && !text_is(block->variety.text, "raid0"))
			return fmt("not tried: if the kernel refused it, %s might drop a drive",
				   block->name);
	return NULL;
}

static int run(const strings *operands)
{
	struct gds_place place = find_place(operands);
	struct gds_run run = { .path = place.file ? place.file : place.dir, .threads = 1 };
	struct evidence evidence = gds_gather(run.path);
	struct gds_proof proof = { .transfer = gds_options.p2pmem ? TRANSFER_P2PMEM :
								    TRANSFER_CUFILE };
	struct gds_result *early = pool_new(struct gds_result);
	const char *obstacle = gds_choose_gpu(&evidence, &proof.job);
	int ret;

	if (!obstacle)
		obstacle = risk_to_array(proof.job.mount);
	proof.job.file_bytes = size_option ? size_option : DEFAULT_BYTES;
	ret = obstacle ? fault_unsupported(&early->fault, STEP_OPEN, obstacle) :
			 open_files(&proof, &place, &early->fault);
	run.device = proof.job.device;
	run.dataset_bytes = proof.job.file_bytes;
	run.io_bytes = proof.job.io_bytes =
		MIN(run.dataset_bytes, gds_options.p2pmem ? P2PMEM_IO_BYTES : CUFILE_IO_BYTES);
	if (ret) {
		early->transfer = proof.transfer;
		gds_conclude(early, ret);
		list_add(&run.results, early);
	} else {
		gds_verify(&proof, &run);
		if (place.file && proof.sink && proof.sink->ours)
			run.note =
				"That file was only read; writes go to a temporary file beside it.";
		else if (file_option && !place.file && !text_is(file_option, place.dir))
			run.note = fmt("There is no %s, so a temporary file took its place.",
				       file_option);
	}
	return gds_finish(&evidence, &run, false);
}

const struct command gds_verify_command = {
	.name = "gds verify",
	.operands = "PATH",
	.summary = "prove it: a verified read into GPU memory and a write back, and their route",
	.description = "Writes a pattern to a temporary file in the directory PATH, reads it into "
		       "GPU memory through cuFile with compatibility mode forbidden, compares "
		       "every byte, and does the reverse. It says which route was used, or that it "
		       "could not tell. A file that exists is only read.",
	.example = "gdrctl gds verify /scratch -d 0 -s 64M",
	.options = { options, gds_transfer_options, p2pmem_option, verbose_option, report_options },
	.max_operands = 1,
	.run = run,
};
