// SPDX-License-Identifier: GPL-2.0
#include "sys/subprocess.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unit.h"

#define FDS_SEARCHED 256

/* Exits with the number of descriptors that lead where standard error does. */
static void count_copies_of_stderr(void *shared, void *data)
{
	struct stat own = { 0 }, other;
	int copies = 0;

	fstat(STDERR_FILENO, &own);
	for (int fd = 0; fd < FDS_SEARCHED; fd++)
		copies += !fstat(fd, &other) && other.st_dev == own.st_dev &&
			  other.st_ino == own.st_ino;
	_exit(copies);
}

/* A copy would outlive a grandchild's redirection, and hold a pipe open if that one got stuck. */
UNIT(a_child_gets_no_second_copy_of_standard_error)
{
	const struct subprocess child = { .run = count_copies_of_stderr };
	int saved = dup(STDERR_FILENO), file = open("/dev/zero", O_WRONLY), status = -1;
	pid_t pid;

	dup2(file, STDERR_FILENO);
	close(file);
	pid = subprocess_start(&child, -1, STDERR_FILENO, SIGKILL);
	dup2(saved, STDERR_FILENO);
	close(saved);
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(WEXITSTATUS(status), 1);
}
