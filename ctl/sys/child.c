// SPDX-License-Identifier: GPL-2.0
#include "sys/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/units.h"

#define LOOK_MS 20

pid_t child_start(const strings *words, int out, int err, int orphan_signal)
{
	char **argv = pool_alloc((words->len + 1) * sizeof(*argv));
	pid_t parent = getpid(), child;
	int failure[2], why = 0;

	memcpy(argv, words->at, words->len * sizeof(*argv));
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(failure, O_CLOEXEC))
		return -errno;
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, orphan_signal);
		signal(SIGXFSZ, SIG_DFL);
		if (getppid() == parent && dup2(out, STDOUT_FILENO) >= 0 &&
		    dup2(err, STDERR_FILENO) >= 0)
			execvp(argv[0], argv);
		why = errno;
		_exit(write(failure[1], &why, sizeof(why)) < 0);
	}
	why = child < 0 ? errno : 0;
	close(failure[1]);
	if (child > 0 && read(failure[0], &why, sizeof(why)) > 0)
		waitpid(child, NULL, 0);
	close(failure[0]);
	return why ? -why : child;
}

static const char *take_output(int fd)
{
	size_t len = MAX(lseek(fd, 0, SEEK_END), 0);
	char *text = pool_alloc(len + 1);
	ssize_t got = pread(fd, text, len, 0);

	close(fd);
	return got > 0 ? text : "";
}

int child_run(const strings *words, int64_t timeout_ns, struct child_end *end)
{
	int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
	pid_t child = out < 0 || err < 0 ? -errno : child_start(words, out, err, SIGKILL);
	int64_t deadline = clock_ns() + timeout_ns;
	int status = SIGKILL;

	*end = (struct child_end){ 0 };
	while (child > 0 && !end->timed_out && !waitpid(child, &status, WNOHANG)) {
		end->timed_out = clock_ns() > deadline;
		poll(NULL, 0, LOOK_MS);
	}
	/* It is not waited for, since it may be stuck in a driver for good. */
	if (end->timed_out)
		kill(child, SIGKILL);
	end->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	end->out = take_output(out);
	end->err = take_output(err);
	return MIN(child, 0);
}
