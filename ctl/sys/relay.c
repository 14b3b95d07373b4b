// SPDX-License-Identifier: GPL-2.0
#include "sys/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/forward_signals.h"
#include "sys/subprocess.h"

/* An observer that reads nothing for this long, or takes this long to finish, is given up. */
#define OBSERVER_WAIT_MS 30000
#define FEED_BYTES (1 << 20)
#define FINISH_POLL_MS 5

struct relay_state {
	const struct relay *relay;
	pid_t command, observer;
	int from[2], to[2]; /* an output that has ended is -1 */
	int feed[2];
};

static bool is_same_file(int a, int b)
{
	struct stat one, other;

	return !fstat(a, &one) && !fstat(b, &other) && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

/* Two outputs that go to one file share a pipe, which keeps their order. */
static pid_t start_command(struct relay_state *state, const sigset_t *mask)
{
	int out[2], err[2] = { -1, -1 };
	pid_t pid;

	if (pipe2(out, O_CLOEXEC) ||
	    (!is_same_file(state->to[0], state->to[1]) && pipe2(err, O_CLOEXEC)))
		return -errno;
	pid = subprocess_start(&(struct subprocess){ state->relay->program, .signal_mask = mask },
			       out[1], err[1] < 0 ? out[1] : err[1], SIGKILL);
	close(out[1]);
	if (err[1] >= 0)
		close(err[1]);
	state->from[0] = out[0];
	state->from[1] = err[0];
	return pid;
}

static void observe(void *unused, void *data)
{
	const struct relay_state *state = data;

	state->relay->observe(must(fdopen(state->feed[0], "r")), state->command,
			      state->relay->data);
	fflush(NULL);
}

static bool keeps_fd(int fd, void *data)
{
	return fd == ((const struct relay_state *)data)->feed[0];
}

static void start_observer(struct relay_state *state)
{
	if (pipe2(state->feed, O_CLOEXEC))
		return;
	fcntl(state->feed[1], F_SETPIPE_SZ, FEED_BYTES);
	fcntl(state->feed[1], F_SETFL, O_NONBLOCK);
	state->observer = subprocess_start(
		&(struct subprocess){ .run = observe, .data = state, .keeps_fd = keeps_fd },
		state->relay->observer_out, STDERR_FILENO, SIGKILL);
	close(state->feed[0]);
}

/* @wait_ms counts only for a descriptor that does not block. */
static bool write_all(int fd, const void *data, size_t len, int wait_ms)
{
	for (ssize_t written = 0; len;
	     len -= MAX(written, 0), data = (const char *)data + MAX(written, 0)) {
		written = write(fd, data, len);
		if (written < 0 &&
		    (errno != EAGAIN || !poll(&(struct pollfd){ fd, POLLOUT }, 1, wait_ms)))
			return false;
	}
	return true;
}

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static void tell_observer(struct relay_state *state, struct relay_message message, const char *text)
{
	if (state->feed[1] >= 0 &&
	    (!write_all(state->feed[1], &message, sizeof(message), OBSERVER_WAIT_MS) ||
	     !write_all(state->feed[1], text, message.len, OBSERVER_WAIT_MS)))
		close_end(&state->feed[1]);
}

/* If our reader has gone, the command's pipe is closed too. Any other error only loses output. */
static void pass_piece(struct relay_state *state, int output)
{
	static char piece[RELAY_PIECE_MAX];
	ssize_t len = read(state->from[output], piece, sizeof(piece));

	if (len <= 0 || (!write_all(state->to[output], piece, len, -1) && errno == EPIPE))
		close_end(&state->from[output]);
	if (len > 0)
		tell_observer(state, (struct relay_message){ output, (int)len }, piece);
}

/* Waits for output, or until a child ends. Returns whether there was output. */
static bool pass_output(struct relay_state *state, const struct timespec *timeout)
{
	struct pollfd fds[] = { { state->from[0], POLLIN }, { state->from[1], POLLIN } };
	sigset_t mask;

	sigprocmask(SIG_SETMASK, NULL, &mask);
	sigdelset(&mask, SIGCHLD);
	if (ppoll(fds, ARRAY_SIZE(fds), timeout, &mask) <= 0)
		return false;
	for (int output = 0; output < 2; output++)
		if (fds[output].revents)
			pass_piece(state, output);
	return true;
}

/* Empties the pipes. A child that the command left behind may go on writing, so a process stays for
 * it. */
static void pass_rest(struct relay_state *state)
{
	for (int pieces = 0; pieces < FEED_BYTES / RELAY_PIECE_MAX + 2 &&
			     pass_output(state, &(struct timespec){ 0 });
	     pieces++)
		;
	if ((state->from[0] < 0 && state->from[1] < 0) || fork())
		return;
	close_end(&state->feed[1]);
	while (state->from[0] >= 0 || state->from[1] >= 0)
		pass_output(state, NULL);
	_exit(0);
}

int relay_run(const struct relay *relay)
{
	struct relay_state state = { relay, .to = { relay->out, STDERR_FILENO },
				     .feed = { -1, -1 } };
	sigset_t all, before;
	int status = 0;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	forward_signals_prepare();
	state.command = start_command(&state, &before);
	if (state.command < 0)
		return state.command;
	start_observer(&state);
	forward_signals(state.command, &before);
	while (!waitpid(state.command, &status, WNOHANG))
		pass_output(&state, NULL);
	pass_rest(&state);
	tell_observer(&state,
		      (struct relay_message){ -1, .status = WIFSIGNALED(status) ?
								    128 + WTERMSIG(status) :
								    WEXITSTATUS(status) },
		      "");
	for (int waited_ms = 0; state.feed[1] >= 0 && waited_ms < OBSERVER_WAIT_MS &&
				!waitpid(state.observer, NULL, WNOHANG);
	     waited_ms += FINISH_POLL_MS)
		poll(NULL, 0, FINISH_POLL_MS);
	if (WIFSIGNALED(status))
		die_of_signal(WTERMSIG(status));
	return WEXITSTATUS(status);
}
