// SPDX-License-Identifier: GPL-2.0
#include "xfer/lobby.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/units.h"
#include "xfer/channel.h"

/* poll() then reports data only when there are so many bytes. */
static void set_low_water(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

static int take_out(struct lobby *lobby, size_t i)
{
	int fd = lobby->waiting[i].fd;
	size_t after = --lobby->len - i;

	memmove(lobby->waiting + i, lobby->waiting + i + 1, after * sizeof(*lobby->waiting));
	memmove(lobby->deadline_ns + i, lobby->deadline_ns + i + 1,
		after * sizeof(*lobby->deadline_ns));
	return fd;
}

void lobby_admit(struct lobby *lobby, int listening_fd, int64_t timeout_ns)
{
	/* A transfer needs descriptors too. */
	size_t most = MIN(LOBBY_MAX, (size_t)sysconf(_SC_OPEN_MAX) / 2);
	int fd = accept4(listening_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (lobby->len && (fd < 0 ? errno == EMFILE : lobby->len >= most))
		close(take_out(lobby, 0));
	if (fd < 0)
		return;
	set_low_water(fd, CHANNEL_GREETING_BYTES);
	lobby->waiting[lobby->len] = (struct pollfd){ fd, POLLIN };
	lobby->deadline_ns[lobby->len++] = clock_ns() + timeout_ns;
}

int lobby_take_greeted(struct lobby *lobby)
{
	int64_t now = clock_ns();

	if (poll(lobby->waiting, lobby->len, 0) < 0)
		return -1;
	for (size_t i = 0; i < lobby->len;) {
		int fd, bytes = 0;

		if (!lobby->waiting[i].revents && now < lobby->deadline_ns[i]) {
			i++;
			continue;
		}
		fd = take_out(lobby, i);
		if (!ioctl(fd, FIONREAD, &bytes) && bytes >= CHANNEL_GREETING_BYTES) {
			set_low_water(fd, 1);
			return fd;
		}
		close(fd);
	}
	return -1;
}

void lobby_close(struct lobby *lobby)
{
	while (lobby->len)
		close(take_out(lobby, lobby->len - 1));
}
