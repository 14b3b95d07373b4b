/* SPDX-License-Identifier: GPL-2.0 */
/* Notices when a command reads the file that it is about to write, under whatever name. */
#ifndef SYS_GUARD_H
#define SYS_GUARD_H

#include <stdbool.h>
#include <sys/stat.h>

/* Names the output, before any input is read. */
void guard_output(const char *path);
bool guard_is_output(const struct stat *st);
/* For a command that edits its input, and has a backup. */
void guard_release(void);
/* For each file that is opened for reading. */
void guard_note_input(const struct stat *st);
/* Whether this process, or a child of it, has read the output. */
bool guard_output_was_read(void);

#endif
