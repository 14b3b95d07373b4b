/* SPDX-License-Identifier: GPL-2.0 */
/* The files that other processes have open. */
#ifndef SYS_OPEN_FILES_H
#define SYS_OPEN_FILES_H

#include "util/text.h"

/* Whether one other process holds all of @paths. Only root sees other users' processes. */
bool another_process_has_open(const strings *paths);
/* The files under /dev that the process has open. */
strings process_open_devices(int pid);

#endif
