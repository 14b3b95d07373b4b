// SPDX-License-Identifier: GPL-2.0
#include "sys/check_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"
#include "util/units.h"

#define POLL_MS 2

/* If stdin, stdout or stderr was closed, @fd may have taken its number. */
static int above_stderr(int fd)
{
	int moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved;
}

/* Each user has their own lock, so that no other user can hold it and block our checks. */
int check_lock_open(const char *dir)
{
	const char *const dirs[] = { "/run", "/tmp", "/dev/shm" };
	struct stat st;

	if (dir)
		return above_stderr(open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++) {
		int fd = open(fmt("%s/gdrctl-check-%u.lock", dirs[i], geteuid()),
			      O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);

		if (fd >= 0 && !fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_uid == geteuid() &&
		    st.st_nlink == 1)
			return above_stderr(fd);
		if (fd >= 0)
			close(fd);
	}
	return -1;
}

/* The file is empty unless its holder is stuck. */
const char *check_lock_take(int lock, int64_t deadline_ns)
{
	char stuck[256] = "";

	while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		if (pread(lock, stuck, sizeof(stuck) - 1, 0) > 0)
			return fmt("an earlier check is still stuck: %s", stuck);
		if (clock_ns() >= deadline_ns)
			return "an earlier check has not finished";
		poll(NULL, 0, POLL_MS);
	}
	if (lock >= 0 && ftruncate(lock, 0))
		errno = 0; /* a directory has no text */
	return NULL;
}

void check_lock_note_stuck(int lock, const char *why)
{
	if (lock >= 0 && pwrite(lock, why, strlen(why), 0) < 0)
		errno = 0; /* the next check then waits until its own deadline */
}
