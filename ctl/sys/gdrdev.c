// SPDX-License-Identifier: GPL-2.0
#include "sys/gdrdev.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

int gdrdev_open(void)
{
	int fd = open("/dev/gdr", O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd < 0 ? -errno : fd;
}

int gdrdev_request(int fd, unsigned long request, void *args)
{
	return ioctl(fd, request, args) ? -errno : 0;
}
