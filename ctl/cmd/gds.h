/* SPDX-License-Identifier: GPL-2.0 */
/* What the gds commands share. */
#ifndef CMD_GDS_H
#define CMD_GDS_H

#include "cmd/common.h"
#include "gds/job.h"

struct gds_options {
	const char *p2pmem, *gpu;
	bool overwrite, force;
	int64_t timeout_s;
};

extern struct gds_options gds_options;
/* --p2pmem; and -d, --overwrite, --force and --timeout. */
extern const struct option_spec p2pmem_option[], gds_transfer_options[];

/* Collects the node, and predicts the route from @path, or from every mount if that is NULL. */
struct evidence gds_gather(const struct invocation *cli, const char *path, bool host_memory_only);

/* The target of a transfer: an existing file, or a directory for temporary files. */
struct gds_target {
	const char *file; /* NULL if there is none */
	const char *dir;
	bool block_device;
};

/*
 * Exits unless @path is a file, a block device or a directory. With @may_be_new, a path that does
 * not exist selects its parent directory.
 */
struct gds_target gds_find_target(const char *path, bool may_be_new);
/*
 * Picks the GPU and predicts the route again for it. Returns NULL, or a message if all GPUs are
 * busy.
 */
const char *gds_choose_gpu(struct evidence *evidence, struct gds_job *job);
/* Exits unless @bytes is a multiple of GDS_ALIGNMENT. */
void gds_need_aligned(const char *option, int64_t bytes);
/* Prints the run, and any findings of gds check that explain it. Returns the exit status. */
int gds_finish(const struct invocation *cli, const struct evidence *evidence,
	       const struct gds_run *run, bool timed);

#endif
