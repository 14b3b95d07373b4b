// SPDX-License-Identifier: GPL-2.0
/*
 * A terminal, Slurm and most launchers signal a whole group of processes. Passing such a signal on
 * would deliver it twice, and many programs take a second one to mean "at once". A signal does not
 * say where it was sent. So a witness process in our group is asked whether it got the signal too.
 */
#include "sys/forward_signals.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/subprocess.h"
#include "util/units.h"

#define WITNESS_WAIT_NS (100 * NS_PER_MS)

static pid_t target;
static int witness = -1;

static void answer_questions(void *unused, void *data)
{
	int fd = *(int *)data, number;
	sigset_t one;

	while (read(fd, &number, sizeof(number)) > 0) {
		sigemptyset(&one);
		sigaddset(&one, number);
		number = sigtimedwait(&one, NULL, &(struct timespec){ .tv_nsec = WITNESS_WAIT_NS });
		send(fd, &number, sizeof(number), MSG_NOSIGNAL);
	}
}

static bool keeps_fd(int fd, void *data)
{
	return fd == *(int *)data;
}

static bool went_to_group(int number)
{
	int answer = -1;

	return send(witness, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
	       read(witness, &answer, sizeof(answer)) > 0 && answer == number;
}

void die_of_signal(int number)
{
	sigset_t one;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(number, SIG_DFL);
	sigemptyset(&one);
	sigaddset(&one, number);
	sigprocmask(SIG_UNBLOCK, &one, NULL);
	raise(number);
}

static void on_signal(int number)
{
	siginfo_t ended = { 0 };
	int saved = errno;

	if (number != SIGCHLD && (!went_to_group(number) || getpgid(target) != getpgrp())) {
		/* Once the child has ended, only a request to stop concerns us. */
		if (!waitid(P_PID, target, &ended, WEXITED | WNOHANG | WNOWAIT) && !ended.si_pid)
			kill(target, number);
		else if (number == SIGINT || number == SIGTERM)
			die_of_signal(number);
	}
	errno = saved;
}

void forward_signals_prepare(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return;
	subprocess_start(&(struct subprocess){ .run = answer_questions,
					       .data = &ends[1],
					       .keeps_fd = keeps_fd },
			 -1, -1, SIGKILL);
	close(ends[1]);
	witness = ends[0];
}

void forward_signals(pid_t child, const sigset_t *mask)
{
	/* These stop us, are about our own faults, or do nothing by default. */
	static const int own[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH, SIGURG,  SIGPIPE,
				   SIGXFSZ, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,	 SIGTRAP, SIGSYS };
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	sigset_t blocked = *mask;

	target = child;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		sigdelset(&action.sa_mask, own[i]);
	for (int number = 1; number <= SIGRTMAX; number++)
		if (sigismember(&action.sa_mask, number) == 1)
			sigaction(number, &action, NULL);
	sigaddset(&blocked, SIGCHLD);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}
