/* SPDX-License-Identifier: GPL-2.0 */
/* Writing files whole or not at all. Functions give 0 or -errno. */
#ifndef SYS_REPLACE_H
#define SYS_REPLACE_H

#include <stdbool.h>

/* Whether @path is a device, a pipe or one of our descriptors, which is written and not replaced.
 */
bool file_is_stream(const char *path);
/* A file that was there keeps its owner and mode. */
int file_replace(const char *path, const char *text);
/* Saves @text, which @path holds, in a new file beside it with the same owner and mode. */
int file_back_up(const char *path, const char *text, const char **backup);

#endif
