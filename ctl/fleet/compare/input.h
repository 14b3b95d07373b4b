/* SPDX-License-Identifier: GPL-2.0 */
/* Finds snapshots in files and folders. */
#ifndef FLEET_COMPARE_INPUT_H
#define FLEET_COMPARE_INPUT_H

#include "fleet/compare/inventory.h"

/* A file, a folder, or "-" for standard input. Gives -errno only if there is no such thing. */
int inventory_read(struct inventory *inventory, const char *path);

#endif
