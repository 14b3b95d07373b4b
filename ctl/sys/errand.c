// SPDX-License-Identifier: GPL-2.0
#include "sys/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/fs.h"
#include "util/units.h"

#define LOOK_MS 2
#define REAP_LOOKS 20
#define MESSAGES_BYTES 16384

struct errand_board {
	_Atomic int given;
	struct {
		int code;
		char text[ERRAND_ANSWER_MAX];
	} slots[2];
};

void errand_answer(struct errand_board *board, const char *text, int code)
{
	int slot = board->given % 2;

	if (strlen(text) >= ERRAND_ANSWER_MAX)
		return;
	memcpy(board->slots[slot].text, text, strlen(text) + 1);
	board->slots[slot].code = code;
	board->given++;
}

/* Any of the first three may have been closed, so that one of ours has its number. */
static int above_stderr(int fd)
{
	int moved;

	if (fd < 0 || fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	return moved;
}

/* Another user must not be able to hold it, and so to silence our checks. */
int errand_lock(const char *dir)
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

/* The file has a word in it from when its holder is given up on until the next one starts. */
static const char *take_lock(const struct errand *errand)
{
	char stuck[256] = "";

	while (errand->lock >= 0 && flock(errand->lock, LOCK_EX | LOCK_NB) &&
	       errno == EWOULDBLOCK) {
		if (pread(errand->lock, stuck, sizeof(stuck) - 1, 0) > 0)
			return fmt("an earlier check is still stuck: %s", stuck);
		if (clock_ns() >= errand->deadline_ns)
			return "an earlier check has not finished";
		poll(NULL, 0, LOOK_MS);
	}
	if (errand->lock >= 0 && ftruncate(errand->lock, 0))
		errno = 0; /* a directory holds no word */
	return NULL;
}

static bool is_input(const struct errand *errand, int fd)
{
	const char *paths = fmt("/dev/fd/%d /proc/self/fd/%d%s", fd, fd, fd ? "" : " - /dev/stdin");

	list_each(path, &errand->inputs)
		if (text_matches(path, paths))
			return true;
	return false;
}

/* A stuck child must not hold open what the caller's caller waits on. */
static _Noreturn void work(const struct errand *errand, struct errand_board *board, int messages,
			   pid_t parent)
{
	int log = above_stderr(messages), null = open("/dev/null", O_RDWR);
	strings fds = { 0 };

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!is_input(errand, STDIN_FILENO))
		dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	fs_list(&FS_LIVE, "/proc/self/fd", &fds);
	list_each(name, &fds) {
		int fd = (int)strtol(name, NULL, 10);

		if (fd > STDERR_FILENO && fd != errand->lock && !is_input(errand, fd))
			close(fd);
	}
	if (getppid() == parent)
		errand->run(board, errand->data);
	_exit(0);
}

/* The file that it opened last is the one that it is reading. */
static const char *stuck_on(const struct errand *errand, pid_t child)
{
	const char *dir = fmt("/proc/%d/fd", child), *last = "";
	strings fds = { 0 };

	fs_list(&FS_LIVE, dir, &fds);
	list_each(name, &fds) {
		int fd = (int)strtol(name, NULL, 10);
		char *path;

		if (fd > STDERR_FILENO && fd != errand->lock && !is_input(errand, fd) &&
		    !fs_readlink(&FS_LIVE, fmt("%s/%s", dir, name), &path))
			last = *path == '/' ? fmt(", reading %s", path) : "";
	}
	return last;
}

static void give_up(const struct errand *errand, pid_t child, struct errand_end *end)
{
	end->problem = fmt("no answer in time%s", stuck_on(errand, child));
	kill(child, SIGKILL);
	for (int i = 0; i < REAP_LOOKS; i++) {
		if (waitpid(child, NULL, WNOHANG))
			break;
		poll(NULL, 0, LOOK_MS);
	}
	if (errand->lock >= 0 && pwrite(errand->lock, end->problem, strlen(end->problem), 0) < 0)
		errno = 0; /* the next one then waits out its own time */
}

static void await(const struct errand *errand, pid_t child, struct errand_end *end)
{
	int status = 0;

	while (!waitpid(child, &status, WNOHANG)) {
		if (clock_ns() >= errand->deadline_ns) {
			give_up(errand, child, end);
			return;
		}
		poll(NULL, 0, LOOK_MS);
	}
	if (WIFSIGNALED(status))
		end->problem = fmt("the collector died: %s", strsignal(WTERMSIG(status)));
	else
		end->status = WEXITSTATUS(status);
	if (end->status > 0)
		end->problem = "the collector gave up";
}

struct errand_end errand_run(const struct errand *errand)
{
	struct errand_board *board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE,
					  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct errand_end end = { .problem = take_lock(errand), .status = -1 };
	int messages = memfd_create("messages", MFD_CLOEXEC), given;
	pid_t parent = getpid(), child = -1;
	char *text = pool_alloc(MESSAGES_BYTES + 1);

	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	if (!end.problem && board != MAP_FAILED && messages >= 0)
		child = fork();
	if (!child)
		work(errand, board, messages, parent);
	if (child > 0)
		await(errand, child, &end);
	else if (!end.problem)
		end.problem = fmt("cannot start the collector: %s", strerror(errno));
	given = child > 0 ? board->given : 0;
	if (given) {
		end.answer = fmt("%s", board->slots[(given - 1) % 2].text);
		end.code = board->slots[(given - 1) % 2].code;
	}
	end.messages = pread(messages, text, MESSAGES_BYTES, 0) > 0 ? text : "";
	if (board != MAP_FAILED)
		munmap(board, sizeof(*board));
	if (messages >= 0)
		close(messages);
	if (errand->lock >= 0)
		close(errand->lock);
	return end;
}
