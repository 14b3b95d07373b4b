/* SPDX-License-Identifier: GPL-2.0 */
#ifndef COLLECT_MODULES_BOOT_H
#define COLLECT_MODULES_BOOT_H

#include "collect/sources.h"

/* Oldest first. */
strings collect_releases(const struct fs *fs);
/* Known only where GRUB's files say. */
struct fact collect_next_boot(const struct fs *fs, const strings *releases);

#endif
