// SPDX-License-Identifier: GPL-2.0
/* Preloaded: gdr.ko as it answers on a kernel without kprobes and without devices. */
#include <errno.h>
#include <sys/ioctl.h>
#include <uapi/gdr.h>

int ioctl(int fd, unsigned long request, ...)
{
	if (request == GDR_IOC_VERSION)
		return 0;
	errno = request == GDR_IOC_TRACE ? EOPNOTSUPP : ENODEV;
	return -1;
}
