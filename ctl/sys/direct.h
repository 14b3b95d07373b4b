/* SPDX-License-Identifier: GPL-2.0 */
/* Whether files can be read without the page cache. */
#ifndef SYS_DIRECT_H
#define SYS_DIRECT_H

#include <stdbool.h>

/* Some filesystems accept O_DIRECT but use the page cache. statx() shows that since Linux 6.1. */
bool direct_io_honoured(int fd);
/*
 * Whether direct I/O works on @path, or on a file in that directory: 1, 0, or -errno if no file
 * could be tried.
 */
int direct_io_probe(const char *path);

#endif
