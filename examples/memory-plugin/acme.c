// SPDX-License-Identifier: GPL-2.0
/*
 * A complete memory plug-in, for the lab's accelerator driver acme. In gdr's source tree:
 *   cc -shared -fPIC -I include -o acme.so examples/memory-plugin/acme.c
 */
#include <errno.h>
#include <fcntl.h>
#include <gdr/memory_plugin.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "acme_ioctl.h"

/* All that this plug-in keeps for a buffer is a descriptor. */
static int file_of(const struct gdr_buffer *buffer)
{
	return (int)(intptr_t)buffer->private_data;
}

static int failed(struct gdr_buffer *buffer, const char *what)
{
	int err = errno;

	snprintf(buffer->error, sizeof(buffer->error), "%s", what);
	return -err;
}

/* The lab has one accelerator. With several, choose by buffer->device. */
static int acme_allocate(struct gdr_buffer *buffer)
{
	int fd = open(ACME_DEVICE, O_RDWR | O_CLOEXEC);
	void *address;

	if (fd < 0)
		return failed(buffer, "opening " ACME_DEVICE);
	address = mmap(NULL, buffer->bytes, PROT_NONE, MAP_SHARED, fd, 0);
	if (address == MAP_FAILED) {
		int ret = failed(buffer, "mapping " ACME_DEVICE);

		close(fd);
		return ret;
	}
	buffer->address = (uintptr_t)address;
	buffer->private_data = (void *)(intptr_t)fd;
	return 0;
}

static void acme_free(struct gdr_buffer *buffer)
{
	munmap((void *)(uintptr_t)buffer->address, buffer->bytes);
	close(file_of(buffer));
}

/* acme copies everything or nothing. */
static int acme_read(struct gdr_buffer *buffer, size_t offset, void *data, size_t bytes)
{
	return pread(file_of(buffer), data, bytes, (off_t)offset) < 0 ? -errno : 0;
}

static int acme_write(struct gdr_buffer *buffer, size_t offset, const void *data, size_t bytes)
{
	return pwrite(file_of(buffer), data, bytes, (off_t)offset) < 0 ? -errno : 0;
}

static int acme_export(struct gdr_buffer *buffer, int *fd, uint64_t *offset)
{
	*fd = ioctl(file_of(buffer), ACME_EXPORT);
	*offset = 0;
	return *fd < 0 ? failed(buffer, "ACME_EXPORT") : 0;
}

static int acme_revoke(struct gdr_buffer *buffer)
{
	return ioctl(file_of(buffer), ACME_REVOKE) ? failed(buffer, "ACME_REVOKE") : 0;
}

static int acme_move(struct gdr_buffer *buffer)
{
	return ioctl(file_of(buffer), ACME_MOVE) ? failed(buffer, "ACME_MOVE") : 0;
}

const struct gdr_memory_plugin gdr_memory_plugin = {
	.version = GDR_MEMORY_PLUGIN_VERSION,
	.allocate = acme_allocate,
	.free = acme_free,
	.read = acme_read,
	.write = acme_write,
	.export_dmabuf = acme_export,
	.revoke = acme_revoke,
	.move = acme_move,
};
