/* SPDX-License-Identifier: GPL-2.0 */
/* Whether files can be read without the page cache. */
#ifndef SYS_DIRECT_H
#define SYS_DIRECT_H

#include <stdbool.h>

/* Some filesystems take O_DIRECT and then use the page cache; from Linux 6.1 they say so. */
bool direct_io_honoured(int fd);
/* For the file @path, or one in that directory: 1 or 0, or -errno if none could be tried. */
int direct_io_probe(const char *path);

#endif
