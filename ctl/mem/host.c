// SPDX-License-Identifier: GPL-2.0
/* Ordinary memory. Pages come from the NUMA node of the thread that first touches them. */
#include <errno.h>
#include <sys/mman.h>

#include "mem/buffer.h"
#include "util/units.h"

static int host_alloc(struct buffer *buffer, struct fault *fault)
{
	void *memory = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return fault_set(fault, STEP_ALLOCATE, errno, "host memory");
	madvise(memory, buffer->bytes, MADV_HUGEPAGE);
	buffer->host = memory;
	buffer->address = (uintptr_t)memory;
	return 0;
}

static void host_free(struct buffer *buffer)
{
	if (buffer->host)
		munmap(buffer->host, buffer->bytes);
}

const struct memory_ops host_memory = { .alloc = host_alloc, .free = host_free };
