/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SYS_REPLACE_H
#define SYS_REPLACE_H

/* Replaces @path whole or not at all, and keeps its owner and mode. Gives 0 or -errno. */
int file_replace(const char *path, const char *text);

#endif
