// SPDX-License-Identifier: GPL-2.0
/*
 * A memory plug-in on the stand-in libcuda, whose memory the stand-in verbs accept. MOCK_PLUGIN
 * gives it one flaw: no-address, host, no-memory, bad-return, crash or hang.
 */
#include <errno.h>
#include <gdr/memory_plugin.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/cuda.h"

#define PAGE_BYTES 65536

#define X(name, optional, parameters) cuda_result name parameters;
CUDA_CALLS(X)
#undef X

static bool has_flaw(const char *name)
{
	const char *flaw = getenv("MOCK_PLUGIN");

	return flaw && !strcmp(flaw, name);
}

static cuda_ptr start_of(const struct gdr_buffer *buffer)
{
	return ((uintptr_t)buffer->private_data + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static int enter_context(void)
{
	struct CUctx_st *context;

	return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context);
}

static int allocate(struct gdr_buffer *buffer)
{
	static char host_memory[PAGE_BYTES];
	cuda_ptr allocation;

	if (has_flaw("crash"))
		raise(SIGABRT);
	while (has_flaw("hang"))
		pause();
	if (has_flaw("bad-return"))
		return 1;
	snprintf(buffer->error, sizeof(buffer->error), "%s is full\033[2J",
		 buffer->device ? buffer->device : "the device");
	if (has_flaw("no-memory") || enter_context() ||
	    cuMemAlloc_v2(&allocation, buffer->bytes + PAGE_BYTES))
		return -ENOSPC;
	buffer->private_data = (void *)(uintptr_t)allocation;
	if (!has_flaw("no-address"))
		buffer->address = has_flaw("host") ? (uintptr_t)host_memory : start_of(buffer);
	return 0;
}

static void release(struct gdr_buffer *buffer)
{
	if (!enter_context())
		cuMemFree_v2((uintptr_t)buffer->private_data);
}

static int copy_out(struct gdr_buffer *buffer, size_t offset, void *data, size_t bytes)
{
	return enter_context() || cuMemcpyDtoH_v2(data, start_of(buffer) + offset, bytes) ? -EIO :
											    0;
}

static int copy_in(struct gdr_buffer *buffer, size_t offset, const void *data, size_t bytes)
{
	return enter_context() || cuMemcpyHtoD_v2(start_of(buffer) + offset, data, bytes) ||
			       cuCtxSynchronize() ?
		       -EIO :
		       0;
}

/* The stand-in verbs find the memory by its address in work requests, which is then the offset. */
static int export_dmabuf(struct gdr_buffer *buffer, int *fd, uint64_t *offset)
{
	*offset = start_of(buffer);
	if (has_flaw("host"))
		return -EOPNOTSUPP;
	return cuMemGetHandleForAddressRange(fd, start_of(buffer), buffer->bytes,
					     CUDA_HANDLE_DMABUF, 0) ?
		       -EIO :
		       0;
}

const struct gdr_memory_plugin gdr_memory_plugin = {
	.version = GDR_MEMORY_PLUGIN_VERSION,
	.allocate = allocate,
	.free = release,
	.read = copy_out,
	.write = copy_in,
	.export_dmabuf = export_dmabuf,
};
