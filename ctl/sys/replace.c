// SPDX-License-Identifier: GPL-2.0
#include "sys/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"

static int write_and_close(FILE *file, const char *text, bool sync)
{
	int err;

	if (!file)
		return -errno;
	err = fputs(text, file) < 0 || fflush(file) || (sync && fsync(fileno(file))) ? errno : 0;
	return fclose(file) && !err ? -errno : -err;
}

/* @old is NULL for a new file. */
static int write_beside(const char *path, const char *text, const struct stat *old)
{
	const char *temporary = fmt("%s.%d.tmp", path, getpid());
	mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE;
	int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), ret;

	if (fd < 0)
		return -errno;
	/* As far as we may, and the filesystem can. The umask took some of the mode away. */
	if (old && fchown(fd, old->st_uid, old->st_gid) && fchown(fd, -1, old->st_gid))
		mode &= ~S_IRWXG;
	if (old)
		fchmod(fd, mode);
	ret = write_and_close(fdopen(fd, "w"), text, true);
	if (!ret && rename(temporary, path))
		ret = -errno;
	if (ret)
		unlink(temporary);
	return ret;
}

int file_replace(const char *path, const char *text)
{
	sigset_t all, before;
	struct stat st;
	bool exists = !stat(path, &st);
	char *target;
	int ret;

	/* /dev/stdout and the like are written to, not replaced. */
	if (exists && (!S_ISREG(st.st_mode) || text_is(path, "/dev/stdout") ||
		       text_is(path, "/dev/stderr") || text_starts(path, "/dev/fd/")))
		return write_and_close(fopen(path, "ae"), text, false);
	if (exists && access(path, W_OK))
		return -errno;
	target = realpath(path, NULL);
	/* A signal waits until the temporary file has gone. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ret = write_beside(target ? target : path, text, exists ? &st : NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(target);
	return ret;
}
