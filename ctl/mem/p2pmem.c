// SPDX-License-Identifier: GPL-2.0
/* A PCI function's peer-to-peer memory, as the kernel hands it to processes. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mem/buffer.h"

static int p2pmem_alloc(struct buffer *buffer, struct fault *fault)
{
	const char *path = fmt("/sys/bus/pci/devices/%s/p2pmem/allocate", buffer->spec.gpu);
	int fd = open(path, O_RDWR | O_CLOEXEC), err;
	void *memory;

	if (fd < 0)
		return fault_unsupported(
			fault, STEP_ALLOCATE,
			errno == ENOENT ?
				fmt("%s offers no peer-to-peer memory: p2pmem/allocate is missing "
				    "in sysfs. That file needs Linux 6.2 or later, "
				    "CONFIG_PCI_P2PDMA and a driver that provides such memory",
				    buffer->spec.gpu) :
				fmt("cannot open %s, which needs root", path));
	memory = mmap(NULL, buffer->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	err = errno;
	close(fd);
	if (memory == MAP_FAILED)
		return fault_set(fault, STEP_ALLOCATE, err, "mapping %s", path);
	buffer->host = memory;
	buffer->address = (uintptr_t)memory;
	return 0;
}

static void p2pmem_free(struct buffer *buffer)
{
	if (buffer->host)
		munmap(buffer->host, buffer->bytes);
}

const struct memory_ops p2p_memory = { .alloc = p2pmem_alloc, .free = p2pmem_free };
