/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of acme, the lab's accelerator driver. Each open file of the device holds one
 * buffer, which goes when the file is closed. pread() and pwrite() copy its data.
 *
 * mmap() gives an address that the driver's peer-memory client claims. With PROT_NONE that is only
 * an address, as on a GPU. A file that has no buffer yet gets one of the mapping's size.
 */
#ifndef ACME_IOCTL_H
#define ACME_IOCTL_H

#include <linux/ioctl.h>

#define ACME_DEVICE "/dev/acme"

/* Returns a dma-buf of the whole buffer. */
#define ACME_EXPORT _IO('A', 1)
/* These two give EBUSY while the buffer is pinned. */
#define ACME_REVOKE _IO('A', 2)
#define ACME_MOVE _IO('A', 3)

#endif
