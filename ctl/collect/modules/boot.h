/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COLLECT_MODULES_BOOT_H
#define COLLECT_MODULES_BOOT_H

#include "collect/sources.h"

/* Returns the installed kernels' releases, oldest first. */
strings collect_releases(const struct fs *fs);
/* The release that boots next. It is known only if GRUB's files identify it. */
struct fact collect_next_boot(const struct fs *fs, const strings *releases);

#endif
