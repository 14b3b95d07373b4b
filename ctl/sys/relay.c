// SPDX-License-Identifier: GPL-2.0
#include "sys/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/fs.h"
#include "sys/subprocess.h"
#include "util/units.h"

/* After the command ends, a child that it left behind may keep its output open. */
#define LINGER_MS 200
#define LINGER_MAX_NS (2 * NS_PER_S)

pid_t relay_start(struct relay *relay)
{
	static const int relayed[] = { SIGHUP,	SIGINT,	 SIGQUIT, SIGTERM, SIGUSR1,
				       SIGUSR2, SIGALRM, SIGXCPU, SIGCHLD, SIGPIPE };
	sigset_t signals, before;
	int out[2], err[2];

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(relayed); i++)
		sigaddset(&signals, relayed[i]);
	relay->signals = signalfd(-1, &signals, SFD_CLOEXEC);
	if (relay->signals < 0 || pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC))
		return -errno;
	sigprocmask(SIG_BLOCK, &signals, &before);
	relay->pid =
		subprocess_start(&(struct subprocess){ relay->program, .signal_mask = &before },
				 out[1], err[1], SIGKILL);
	close(out[1]);
	close(err[1]);
	relay->from[0] = out[0];
	relay->from[1] = err[0];
	return relay->pid;
}

static bool write_all(int fd, const char *data, size_t len)
{
	while (len) {
		ssize_t written = write(fd, data, len);

		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ fd, POLLOUT }, 1, -1);
		else if (written < 0)
			return false;
		data += MAX(written, 0);
		len -= MAX(written, 0);
	}
	return true;
}

/* If our reader has gone, the command's pipe is closed too. Any other error only loses output. */
static void pass_output(struct relay *relay, size_t i)
{
	char *room = relay->room(relay->outputs[i].data);
	ssize_t len = read(relay->from[i], room, relay->piece_bytes);

	if (len <= 0 || (!write_all(relay->outputs[i].to, room, len) && errno == EPIPE)) {
		close(relay->from[i]);
		relay->from[i] = -1;
	}
	if (len > 0)
		relay->take(relay->outputs[i].data, len);
}

/* The terminal and Slurm signal the command too, and a second signal would mean "at once" to many.
 */
static bool reached_command(const struct signalfd_siginfo *info)
{
	struct pool_mark mark = pool_mark();
	char *sender;
	bool reached = info->ssi_code == SI_KERNEL ||
		       (!fs_read(&FS_LIVE, fmt("/proc/%u/comm", info->ssi_pid), &sender, NULL) &&
			text_is(sender, "slurmstepd\n"));

	pool_release(mark);
	return reached;
}

static void pass_signal(const struct relay *relay)
{
	struct signalfd_siginfo info;

	if (read(relay->signals, &info, sizeof(info)) == sizeof(info) &&
	    info.ssi_signo != SIGCHLD && info.ssi_signo != SIGPIPE && !reached_command(&info))
		kill(relay->pid, (int)info.ssi_signo);
}

/* Returns false if nothing came in time. */
static bool pass_next(struct relay *relay, bool running)
{
	struct pollfd fds[] = { { relay->from[0], POLLIN },
				{ relay->from[1], POLLIN },
				{ running ? relay->signals : -1, POLLIN } };

	if (poll(fds, ARRAY_SIZE(fds), running ? -1 : LINGER_MS) <= 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(relay->from); i++)
		if (fds[i].revents)
			pass_output(relay, i);
	if (fds[2].revents)
		pass_signal(relay);
	return true;
}

int relay_wait(struct relay *relay)
{
	int64_t end_ns;
	sigset_t stopping;
	int status = 0;

	while (!waitpid(relay->pid, &status, WNOHANG))
		pass_next(relay, true);
	/* One piece empties a pipe, so a slow reader of ours loses nothing of the command's own. */
	end_ns = clock_ns() + LINGER_MAX_NS;
	while ((relay->from[0] >= 0 || relay->from[1] >= 0) && pass_next(relay, false) &&
	       clock_ns() < end_ns)
		;
	/* Drop the signals that were meant for the command, and let a new one end us. */
	fcntl(relay->signals, F_SETFL, O_NONBLOCK);
	while (read(relay->signals, &(struct signalfd_siginfo){ 0 },
		    sizeof(struct signalfd_siginfo)) > 0)
		;
	sigemptyset(&stopping);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	sigprocmask(SIG_UNBLOCK, &stopping, NULL);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
