// SPDX-License-Identifier: GPL-2.0
#include "sys/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "sys/fs.h"

/* Leaves room for a suffix within the longest name that a file may have. */
#define STEM_MAX 200

static int write_and_close(FILE *file, const char *text, bool sync)
{
	int err;

	if (!file)
		return -errno;
	err = fputs(text, file) < 0 || fflush(file) || (sync && fsync(fileno(file))) ? errno : 0;
	return fclose(file) && !err ? -errno : -err;
}

/* Writes PATH.SUFFIX, or PATH.2.SUFFIX and so on if that exists. @like is NULL for a new file. */
static int write_beside(const char *path, const char *suffix, const char *text,
			const struct stat *like, const char **name)
{
	const char *base = text_basename(path);
	const char *stem = text_copy(path, base - path + strnlen(base, STEM_MAX));
	mode_t mode = like ? like->st_mode & ACCESSPERMS : DEFFILEMODE;
	int fd = -1, ret;

	for (int n = 1; fd < 0; n++) {
		*name = n == 1 ? fmt("%s.%s", stem, suffix) : fmt("%s.%d.%s", stem, n, suffix);
		fd = open(*name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (fd < 0 && errno != EEXIST)
			return -errno;
	}
	/*
	 * Copy the owner and mode where permitted. fchmod() restores the bits that the umask
	 * removed.
	 */
	if (like && fchown(fd, like->st_uid, like->st_gid) && fchown(fd, -1, like->st_gid))
		mode &= ~S_IRWXG;
	if (like)
		fchmod(fd, mode);
	ret = write_and_close(fdopen(fd, "w"), text, true);
	if (ret)
		unlink(*name);
	return ret;
}

static int write_and_rename(const char *path, const char *text, const struct stat *old)
{
	const char *temporary;
	int ret = write_beside(path, fmt("%d.tmp", getpid()), text, old, &temporary);

	if (!ret && rename(temporary, path)) {
		ret = -errno;
		unlink(temporary);
	}
	return ret;
}

static int set_contents(int fd, const char *data, size_t len)
{
	for (size_t at = 0; at < len;) {
		ssize_t n = pwrite(fd, data + at, len - at, (off_t)at);

		if (n < 0)
			return -errno;
		at += n;
	}
	return ftruncate(fd, (off_t)len) || fsync(fd) ? -errno : 0;
}

/* If writing fails, as on a full disk, the old contents are restored. */
static int write_in_place(const char *path, const char *text, const struct stat *old)
{
	int fd = open(path, O_RDWR | O_CLOEXEC), ret;
	size_t len;
	char *before;

	if (fd < 0)
		return -errno;
	ret = read_to_end(fd, old->st_size, &before, &len);
	if (!ret) {
		ret = set_contents(fd, text, strlen(text));
		if (ret)
			set_contents(fd, before, len);
	}
	close(fd);
	return ret;
}

bool file_is_stream(const char *path)
{
	struct stat st;

	return !stat(path, &st) && (!S_ISREG(st.st_mode) || text_is(path, "/dev/stdout") ||
				    text_is(path, "/dev/stderr") || text_starts(path, "/dev/fd/"));
}

int file_replace(const char *path, const char *text)
{
	sigset_t all, before;
	struct stat st;
	bool exists = !stat(path, &st);
	char *target;
	int ret;

	if (file_is_stream(path))
		return write_and_close(fopen(path, "ae"), text, false);
	if (exists && access(path, W_OK))
		return -errno;
	target = realpath(path, NULL);
	/* Block signals until the temporary file has been renamed or removed. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	ret = write_and_rename(target ? target : path, text, exists ? &st : NULL);
	/*
	 * A file that is bind-mounted into a container cannot be renamed over, and its folder may
	 * be read-only.
	 */
	if (exists && (ret == -EBUSY || ret == -EROFS || ret == -EACCES))
		ret = write_in_place(path, text, &st);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(target);
	return ret;
}

int file_back_up(const char *path, const char *text, const char **backup)
{
	struct stat st;

	return stat(path, &st) ? -errno : write_beside(path, "bak", text, &st, backup);
}
