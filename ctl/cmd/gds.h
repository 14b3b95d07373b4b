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

/* Where to transfer: a file that exists, or temporary ones in a directory. */
struct gds_place {
	const char *file; /* NULL if there is none */
	const char *dir;
	bool block_device;
};

/* Exits on what is neither. With @may_be_new, a name that does not exist stands for its directory.
 */
struct gds_place gds_find_place(const char *path, bool may_be_new);
/* Picks the GPU, and predicts again for it. Gives the reason if every one is busy, else NULL. */
const char *gds_choose_gpu(struct evidence *evidence, struct gds_job *job);
/* Exits unless @bytes is whole pages. */
void gds_need_aligned(const char *option, int64_t bytes);
/* Prints the run, with what check finds if it fell short, and gives the exit status. */
int gds_finish(const struct invocation *cli, const struct evidence *evidence,
	       const struct gds_run *run, bool timed);

#endif
