/* SPDX-License-Identifier: GPL-2.0 */
/* Finds snapshots in files and folders. */
#ifndef FLEET_COMPARE_INPUT_H
#define FLEET_COMPARE_INPUT_H

#include "fleet/compare/inventory.h"

/*
 * @path is a file, a folder, or "-" for standard input. Returns -errno only if stat() fails on it.
 */
int inventory_read(struct inventory *inventory, const char *path);

#endif
