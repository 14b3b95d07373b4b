/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets one gdrctl check run at a time, so that checks do not pile up behind a driver that hangs.
 */
#ifndef SYS_CHECK_LOCK_H
#define SYS_CHECK_LOCK_H

#include <stdint.h>

/* Opens this user's lock file, or @dir if that is not NULL. Returns a descriptor, or -1. */
int check_lock_open(const char *dir);
/* Returns NULL, or why the lock was not free by @deadline_ns. @lock may be -1, here and below. */
const char *check_lock_take(int lock, int64_t deadline_ns);
/* Records why the child that holds the lock is stuck, so that later checks need not wait. */
void check_lock_note_stuck(int lock, const char *why);

#endif
