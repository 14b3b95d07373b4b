/* SPDX-License-Identifier: GPL-2.0 */
/* Passes the signals that we get on to a child, unless it got them too. */
#ifndef SYS_FORWARD_SIGNALS_H
#define SYS_FORWARD_SIGNALS_H

#include <signal.h>
#include <sys/types.h>

/* Call this before the child is started, with all signals blocked. */
void forward_signals_prepare(void);
/* Restores @mask, but keeps SIGCHLD and SIGPIPE blocked. */
void forward_signals(pid_t child, const sigset_t *mask);
/* Ends this process with that signal, without a core dump. */
void die_of_signal(int number);

#endif
