/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets one gdrctl check run at a time, so that checks do not pile up behind a driver that hangs.
 */
#ifndef SYS_CHECK_LOCK_H
#define SYS_CHECK_LOCK_H

#include <stdint.h>

/* A descriptor of this user's lock, or of @dir if that is not NULL; -1 if none can be had. */
int check_lock_open(const char *dir);
/* Gives NULL, or why it could not be taken by then. These two take a @lock of -1 too. */
const char *check_lock_take(int lock, int64_t deadline_ns);
/* Tells later checks at once why the child that still holds the lock is stuck. */
void check_lock_note_stuck(int lock, const char *why);

#endif
