// SPDX-License-Identifier: GPL-2.0
#include "xfer/channel/pending_clients.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/units.h"
#include "xfer/channel/channel.h"

/* Makes poll() report data only when at least @bytes have arrived. */
static void set_low_water(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

static int remove_client(struct pending_clients *pending, size_t i)
{
	int fd = pending->waiting[i].fd;
	size_t after = --pending->len - i;

	memmove(pending->waiting + i, pending->waiting + i + 1, after * sizeof(*pending->waiting));
	memmove(pending->deadline_ns + i, pending->deadline_ns + i + 1,
		after * sizeof(*pending->deadline_ns));
	return fd;
}

void pending_accept(struct pending_clients *pending, int listening_fd, int64_t timeout_ns)
{
	/* Leave half of the descriptors for the transfer itself. */
	size_t most = MIN(PENDING_MAX, (size_t)sysconf(_SC_OPEN_MAX) / 2);
	int fd = accept4(listening_fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (pending->len && (fd < 0 ? errno == EMFILE : pending->len >= most))
		close(remove_client(pending, 0));
	if (fd < 0)
		return;
	set_low_water(fd, CHANNEL_GREETING_BYTES);
	pending->waiting[pending->len] = (struct pollfd){ fd, POLLIN };
	pending->deadline_ns[pending->len++] = clock_ns() + timeout_ns;
}

int pending_take_greeted(struct pending_clients *pending)
{
	int64_t now = clock_ns();

	if (poll(pending->waiting, pending->len, 0) < 0)
		return -1;
	for (size_t i = 0; i < pending->len;) {
		int fd, bytes = 0;

		if (!pending->waiting[i].revents && now < pending->deadline_ns[i]) {
			i++;
			continue;
		}
		fd = remove_client(pending, i);
		if (!ioctl(fd, FIONREAD, &bytes) && bytes >= CHANNEL_GREETING_BYTES) {
			set_low_water(fd, 1);
			return fd;
		}
		close(fd);
	}
	return -1;
}

void pending_close(struct pending_clients *pending)
{
	while (pending->len)
		close(remove_client(pending, pending->len - 1));
}
