// SPDX-License-Identifier: GPL-2.0
/* A memory plug-in to start from. It loads, and every test with it is skipped. */
#include <errno.h>
#include <gdr/memory_plugin.h>
#include <stdio.h>

static int allocate(struct gdr_buffer *buffer)
{
	snprintf(buffer->error, sizeof(buffer->error), "allocate() is not written yet");
	return -EOPNOTSUPP;
}

static void release(struct gdr_buffer *buffer)
{
}

static int copy_out(struct gdr_buffer *buffer, size_t offset, void *data, size_t bytes)
{
	return -EOPNOTSUPP;
}

static int copy_in(struct gdr_buffer *buffer, size_t offset, const void *data, size_t bytes)
{
	return -EOPNOTSUPP;
}

const struct gdr_memory_plugin gdr_memory_plugin = {
	.version = GDR_MEMORY_PLUGIN_VERSION,
	.allocate = allocate,
	.free = release,
	.read = copy_out,
	.write = copy_in,
};
