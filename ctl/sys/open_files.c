// SPDX-License-Identifier: GPL-2.0
#include "sys/open_files.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/fs.h"

/* A container has its own node for a device, and may have another file under the same name. */
static bool same_file(const char *a, const char *b)
{
	struct stat one, other;

	if (stat(a, &one) || stat(b, &other))
		return false;
	return one.st_rdev ? one.st_rdev == other.st_rdev :
			     one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static bool has_open(const char *pid, const strings *paths)
{
	strings fds = { 0 }, found = { 0 };
	char *target;

	fs_list(&FS_LIVE, fmt("/proc/%s/fd", pid), &fds);
	list_each(fd, &fds) {
		const char *link = fmt("/proc/%s/fd/%s", pid, fd);

		/* The name comes first, because stat() can hang on a file of a dead server. */
		if (!fs_readlink(&FS_LIVE, link, &target) && strings_have(paths, target) &&
		    same_file(link, target))
			strings_add_once(&found, target);
	}
	return found.len == paths->len;
}

bool another_process_has_open(const strings *paths)
{
	const char *self = fmt("%d", getpid());
	strings pids = { 0 };

	fs_list(&FS_LIVE, "/proc", &pids);
	list_each(pid, &pids)
		if (isdigit((unsigned char)*pid) && !text_is(pid, self) && has_open(pid, paths))
			return true;
	return false;
}

strings process_open_devices(int pid)
{
	strings fds = { 0 }, devices = { 0 };
	char *target;

	fs_list(&FS_LIVE, fmt("/proc/%d/fd", pid), &fds);
	list_each(fd, &fds)
		if (!fs_readlink(&FS_LIVE, fmt("/proc/%d/fd/%s", pid, fd), &target) &&
		    text_starts(target, "/dev/") && !text_starts(target, "/dev/shm/"))
			strings_add_once(&devices, target);
	return devices;
}
