// SPDX-License-Identifier: GPL-2.0
#include "sys/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/text.h"
#include "util/units.h"

#define LOOK_MS 10
#define REAP_LOOKS 200

struct board {
	_Atomic size_t job;
	alignas(max_align_t) char states[];
};

static void *state_of(const struct watched_jobs *jobs, struct board *board, size_t job)
{
	return board->states + job * jobs->state_bytes;
}

/* A child stuck in the kernel cannot be killed, so it must not keep our output open. */
static _Noreturn void work(const struct watched_jobs *jobs, struct board *board, pid_t parent)
{
	int null = open("/dev/null", O_WRONLY);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(null, STDOUT_FILENO);
	dup2(null, STDERR_FILENO);
	for (; getppid() == parent && board->job < jobs->count; board->job++)
		jobs->run(board->job, state_of(jobs, board, board->job), jobs->data);
	_exit(0);
}

static void kill_child(pid_t child)
{
	kill(child, SIGKILL);
	for (int i = 0; i < REAP_LOOKS && !waitpid(child, NULL, WNOHANG); i++)
		poll(NULL, 0, LOOK_MS);
}

static struct loss watch(const struct watched_jobs *jobs, struct board *board, pid_t child)
{
	void *seen = pool_alloc(jobs->state_bytes);
	int64_t deadline = 0;
	size_t seen_job = SIZE_MAX;
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		size_t job = board->job;
		const void *state = state_of(jobs, board, MIN(job, jobs->count - 1));

		if (job != seen_job || memcmp(seen, state, jobs->state_bytes) != 0) {
			seen_job = job;
			memcpy(seen, state, jobs->state_bytes);
			deadline = clock_ns() + jobs->timeout_ns;
		} else if (clock_ns() > deadline) {
			kill_child(child);
			return (struct loss){ LOSS_HUNG, ETIMEDOUT,
					      fmt("the driver did not answer in %g s",
						  (double)jobs->timeout_ns / NS_PER_S) };
		}
		poll(NULL, 0, LOOK_MS);
	}
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_MEMORY)
		return (struct loss){ LOSS_OUT_OF_MEMORY, 0,
				      "gdrctl ran out of memory; see ulimit -v" };
	if (!WIFSIGNALED(status))
		return (struct loss){ LOSS_CRASHED, 0,
				      "the process died: a library called exit()" };
	return (struct loss){ WTERMSIG(status) == SIGKILL ? LOSS_KILLED : LOSS_CRASHED, 0,
			      fmt("the process died: %s", strsignal(WTERMSIG(status))) };
}

void *watchdog_run(const struct watched_jobs *jobs)
{
	size_t bytes = jobs->count * jobs->state_bytes;
	char *states = pool_alloc(bytes);
	pid_t parent = getpid();

	/* An ignored SIGCHLD is inherited, and would leave nothing to wait for. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	for (size_t next = 0; next < jobs->count;) {
		/* A board for each child: a killed one may come back from the kernel and write. */
		struct board *board = mmap(NULL, sizeof(*board) + bytes, PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		size_t first = next;
		struct loss loss;
		pid_t child = -1;

		if (board != MAP_FAILED) {
			board->job = first;
			child = fork();
		}
		if (!child)
			work(jobs, board, parent);
		if (child < 0) {
			loss = (struct loss){ LOSS_NOT_STARTED, errno, "starting a process" };
		} else {
			loss = watch(jobs, board, child);
			next = board->job;
			memcpy(states + first * jobs->state_bytes, state_of(jobs, board, first),
			       bytes - first * jobs->state_bytes);
		}
		if (board != MAP_FAILED)
			munmap(board, sizeof(*board) + bytes);
		if (next < jobs->count)
			jobs->lost(states + next++ * jobs->state_bytes, loss);
	}
	return states;
}
