// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

void probe(struct file_operations *fops)
{
	fops->compat_ioctl = compat_ptr_ioctl;
}
