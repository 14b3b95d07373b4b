/* SPDX-License-Identifier: GPL-2.0 */
/* What to transfer, and what verify and bench share to do it. */
#ifndef GDS_JOB_H
#define GDS_JOB_H

#include "gds/driver.h"
#include "mem/buffer.h"
#include "model/gds_run.h"

struct gds_job {
	const struct node *node;
	const struct gds_mount *mount; /* may be NULL */
	const char *device; /* the GPU's PCI address; NULL to ask CUDA for @ordinal */
	int ordinal;
	LIST(struct gds_file) files;
	int64_t file_bytes, io_bytes;
	int64_t timeout_ns; /* for any one step */
};

/* One kind of transfer, ready for every file of a job. */
struct gds_engine {
	const struct gds_job *job;
	enum gds_transfer transfer;
	const char *device;
	const struct cufile_lib *cufile;
	bool alone; /* no other process was using nvidia-fs when it started */
};

/* One thread's memory: where the data ends up, and a page-aligned copy for the CPU. */
struct gds_lane {
	const struct gds_engine *engine;
	struct buffer target, host;
	bool registered;
};

/* The close functions are safe after a failed open. */
int gds_engine_open(struct gds_engine *engine, const struct gds_job *job,
		    enum gds_transfer transfer, struct fault *fault);
void gds_engine_close(struct gds_engine *engine);
int gds_lane_open(struct gds_lane *lane, const struct gds_engine *engine, struct fault *fault);
void gds_lane_close(struct gds_lane *lane);

struct gds_extent {
	const struct gds_file *file;
	int64_t offset;
	size_t bytes;
};

/* The transfer under test, between the file and the target. */
int gds_lane_move(struct gds_lane *lane, const struct gds_extent *at, bool write,
		  struct fault *fault);
/* Puts the pattern for @at in the target. */
int gds_lane_fill(struct gds_lane *lane, const struct gds_extent *at, struct pattern pattern,
		  struct fault *fault);
/* Reads @at into a poisoned target. Compares it with @stream, or with a plain read if that is 0. */
int gds_lane_verify_read(struct gds_lane *lane, const struct gds_extent *at, uint32_t stream,
			 struct fault *fault);
/* These write and check the file's contents with plain direct I/O from host memory. */
int gds_lane_store(struct gds_lane *lane, const struct gds_extent *at, uint32_t stream,
		   struct fault *fault);
int gds_lane_inspect(struct gds_lane *lane, const struct gds_extent *at, uint32_t stream,
		     struct fault *fault);
int gds_file_sync(const struct gds_file *file, struct fault *fault);

/* Returns a new pattern stream, which is never 0. */
uint32_t gds_new_stream(void);
/* Sets the outcome from @ret and the result's fault. */
void gds_set_outcome(struct gds_result *result, int ret);

#endif
