// SPDX-License-Identifier: GPL-2.0
/* Preloaded: a read of the file whose path ends in $MOCK_HANG never returns. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t read(int fd, void *buf, size_t nbytes)
{
	const char *end = getenv("MOCK_HANG");
	char link[64], path[PATH_MAX] = "";

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	while (end && readlink(link, path, sizeof(path) - 1) >= (ssize_t)strlen(end) &&
	       !strcmp(path + strlen(path) - strlen(end), end))
		pause();
	return syscall(SYS_read, fd, buf, nbytes);
}
