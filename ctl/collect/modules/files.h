/* SPDX-License-Identifier: GPL-2.0 */
/* Reads one installed kernel's module files, and resolves their imported symbols. */
#ifndef COLLECT_MODULES_FILES_H
#define COLLECT_MODULES_FILES_H

#include "collect/sources.h"

/*
 * Reads the modules with these names. Unless @thorough, it does not unpack an exporter as large
 * as a GPU driver, which takes seconds.
 */
void collect_module_files(const struct fs *fs, struct installed_kernel *kernel,
			  const strings *names, bool thorough);

#endif
