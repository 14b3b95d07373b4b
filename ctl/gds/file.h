/* SPDX-License-Identifier: GPL-2.0 */
/* The files that the gds commands read and write. Failures give -errno and fill the fault. */
#ifndef GDS_FILE_H
#define GDS_FILE_H

#include "model/result.h"

#define GDS_ALIGNMENT ((int64_t)4096)
#define GDS_FILES_MAX 1024

struct gds_file {
	int fd; /* with O_DIRECT */
	const char *name; /* for messages */
	int64_t bytes, allocated_bytes;
	bool ours; /* a temporary file */
	bool sparse; /* reading a hole moves no data */
	void *handle; /* cuFile's */
};

/*
 * Creates an empty temporary file in @dir. It is unlinked at the latest when this process exits or
 * gets a fatal signal.
 */
int gds_file_create(struct gds_file *file, const char *dir, struct fault *fault);
/* Opens an existing file. Only a regular file is opened for writing. */
int gds_file_open(struct gds_file *file, const char *path, bool writable, struct fault *fault);
/* Unlinks every temporary file. They stay usable, and then not even SIGKILL leaves one behind. */
void gds_files_unlink(void);
/* Fails unless @bytes more would leave the filesystem some room. */
int gds_check_room(const char *dir, int64_t bytes, struct fault *fault);

#endif
