// SPDX-License-Identifier: GPL-2.0
#include "gds/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "sys/direct.h"
#include "util/units.h"

static const char *_Atomic names[GDS_FILES_MAX];
static size_t nr_names;

void gds_files_unlink(void)
{
	for (size_t i = 0; i < GDS_FILES_MAX; i++) {
		const char *name = names[i];

		if (name)
			unlink(name);
		names[i] = NULL;
	}
}

static void on_signal(int number)
{
	gds_files_unlink();
	raise(number);
}

static void unlink_on_exit(void)
{
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
				     SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM };
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESETHAND };
	struct sigaction old;

	/* Under nohup, SIGHUP stays ignored. */
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (!sigaction(fatal[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(fatal[i], &action, NULL);
	atexit(gds_files_unlink);
}

static int make_direct(struct gds_file *file, struct fault *fault)
{
	if (fcntl(file->fd, F_SETFL, O_DIRECT))
		return fault_set(fault, STEP_OPEN, errno, "%s does not support O_DIRECT",
				 file->name);
	if (!direct_io_honoured(file->fd))
		return fault_set(fault, STEP_OPEN, 0,
				 "%s accepts O_DIRECT, but its I/O would still use the page cache",
				 file->name);
	return 0;
}

int gds_file_create(struct gds_file *file, const char *dir, struct fault *fault)
{
	char *path = fmt("%s/.gdrctl-XXXXXX", dir);
	sigset_t all, before;
	int err;

	if (nr_names == GDS_FILES_MAX)
		return fault_set(fault, STEP_OPEN, EMFILE, "creating a file in %s", dir);
	if (!nr_names)
		unlink_on_exit();
	*file = (struct gds_file){ .name = fmt("a temporary file in %s", dir), .ours = true };
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	file->fd = mkostemp(path, O_CLOEXEC);
	err = errno;
	names[nr_names++] = file->fd < 0 ? NULL : path;
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (file->fd < 0 && err != ENOSPC && err != EDQUOT && err != EIO)
		return fault_unsupported(fault, STEP_OPEN,
					 fmt("cannot create a file in %s: %s", dir, strerror(err)));
	if (file->fd < 0)
		return fault_set(fault, STEP_OPEN, err, "creating a file in %s", dir);
	return make_direct(file, fault);
}

int gds_file_open(struct gds_file *file, const char *path, bool writable, struct fault *fault)
{
	struct stat st;
	off_t hole;

	*file = (struct gds_file){ .name = path };
	file->fd = open(path, (writable ? O_RDWR : O_RDONLY) | O_NONBLOCK | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &st))
		return fault_unsupported(fault, STEP_OPEN,
					 fmt("cannot open %s: %s", path, strerror(errno)));
	if (!S_ISREG(st.st_mode) && (writable || !S_ISBLK(st.st_mode)))
		return fault_unsupported(fault, STEP_OPEN, fmt("%s is not a regular file", path));
	file->bytes = lseek(file->fd, 0, SEEK_END);
	file->allocated_bytes = MIN(file->bytes, (int64_t)st.st_blocks * 512);
	hole = lseek(file->fd, 0, SEEK_HOLE);
	file->sparse = hole >= 0 && hole < file->bytes;
	return make_direct(file, fault);
}

int gds_check_room(const char *dir, int64_t bytes, struct fault *fault)
{
	struct statvfs st;
	int64_t room;

	if (statvfs(dir, &st) || !st.f_blocks)
		return 0;
	room = (int64_t)(st.f_bavail * st.f_frsize);
	/* Leave a tenth free, so that we do not fill the disk for running jobs. */
	if (bytes > room / 10 * 9)
		return fault_set(fault, STEP_OPEN, ENOSPC,
				 "%s has %s free, and %s would use more than 90%% of that", dir,
				 size_text(room), size_text(bytes));
	return 0;
}
