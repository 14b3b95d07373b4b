// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: a kernel without CONFIG_CROSS_MEMORY_ATTACH. */
#include <errno.h>
#include <sys/types.h>

ssize_t process_vm_readv(void);

ssize_t process_vm_readv(void)
{
	errno = ENOSYS;
	return -1;
}
