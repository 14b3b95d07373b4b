// SPDX-License-Identifier: GPL-2.0
/* Memory that exists already: a file that can be mapped, or an inherited dma-buf. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/dma-buf.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "mem/source.h"
#include "sys/fs.h"
#include "util/units.h"

struct given_source {
	struct given_memory given;
	int sharing; /* MAP_SHARED or MAP_PRIVATE */
	pthread_mutex_t lock; /* guards the rest */
	size_t used_bytes, nr_buffers; /* buffers lie one after another, until all are freed */
};

/*
 * Some drivers accept only one offset, or ignore it. So every mapping starts at the user's offset,
 * and the buffer is its last part.
 */
struct given_buffer {
	size_t at, end;
	char *mapping; /* NULL for a dma-buf that cannot be mapped; @err says why */
	int err;
};

const char *classify_address(uint64_t address, bool *is_device_memory)
{
	char byte;

	*is_device_memory = process_vm_readv(getpid(), &(struct iovec){ &byte, 1 }, 1,
					     &(struct iovec){ (void *)(uintptr_t)address, 1 }, 1,
					     0) < 0;
	if (!*is_device_memory || errno == EFAULT)
		return NULL;
	return fmt("cannot tell device memory from host memory: process_vm_readv: %s; it needs "
		   "CONFIG_CROSS_MEMORY_ATTACH, and no seccomp filter against it",
		   strerror(errno));
}

/* Returns NULL with errno set. */
static char *map_start(const struct given_source *own, size_t bytes)
{
	const struct given_memory *given = &own->given;
	int fd = given->file ? open(given->file, O_RDWR | O_CLOEXEC) : dup((int)given->dmabuf), err;
	void *mapping;

	if (fd < 0)
		return NULL;
	mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, own->sharing, fd,
		       given->file ? given->file_offset : given->dmabuf_offset);
	err = errno;
	close(fd);
	errno = err;
	return mapping == MAP_FAILED ? NULL : mapping;
}

static int given_alloc(struct buffer *buffer, struct fault *fault)
{
	const struct memory_source *source = buffer->spec.source;
	struct given_buffer *part = buffer->private = pool_new(struct given_buffer);
	struct given_source *own = source->private;

	pthread_mutex_lock(&own->lock);
	part->at = own->used_bytes;
	part->end = own->used_bytes += buffer->bytes + -buffer->bytes % getpagesize();
	own->nr_buffers++;
	pthread_mutex_unlock(&own->lock);
	if (source->bytes && (int64_t)part->end > source->bytes)
		return fault_unsupported(fault, STEP_ALLOCATE,
					 fmt("this test needs %s of %s, which has only %s",
					     size_text((int64_t)part->end), source->name,
					     size_text(source->bytes)));
	part->mapping = map_start(own, part->end);
	part->err = errno;
	if (!part->mapping && own->given.file)
		return fault_set(fault, STEP_ALLOCATE, part->err, "mapping %s of %s",
				 size_text((int64_t)part->end), source->name);
	buffer->address = (uintptr_t)part->mapping + part->at;
	if (source->is_host && buffer->spec.memory == MEMORY_HOST)
		buffer->host = part->mapping + part->at;
	return 0;
}

static void given_free(struct buffer *buffer)
{
	struct given_source *own = buffer->spec.source->private;
	const struct given_buffer *part = buffer->private;

	if (part->mapping)
		munmap(part->mapping, part->end);
	pthread_mutex_lock(&own->lock);
	if (!--own->nr_buffers)
		own->used_bytes = 0;
	pthread_mutex_unlock(&own->lock);
}

static int given_export(struct buffer *buffer, struct fault *fault)
{
	const struct given_source *own = buffer->spec.source->private;

	buffer->dmabuf = fcntl((int)own->given.dmabuf, F_DUPFD_CLOEXEC, 0);
	buffer->dmabuf_offset = own->given.dmabuf_offset +
				((struct given_buffer *)buffer->private)->at;
	return buffer->dmabuf < 0 ? fault_set(fault, STEP_EXPORT, errno, "dup") : 0;
}

/* memcpy() may make unaligned accesses, which fault in a BAR on Arm. */
static void copy_aligned(volatile char *device, char *data, size_t bytes, bool to_device)
{
	for (size_t at = 0, step; at < bytes; at += step) {
		uint64_t word;

		step = (uintptr_t)(device + at) % sizeof(word) || bytes - at < sizeof(word) ?
			       1 :
			       sizeof(word);
		if (step == 1 && to_device) {
			device[at] = data[at];
		} else if (step == 1) {
			data[at] = device[at];
		} else if (to_device) {
			memcpy(&word, data + at, sizeof(word));
			*(volatile uint64_t *)(device + at) = word;
		} else {
			word = *(volatile uint64_t *)(device + at);
			memcpy(data + at, &word, sizeof(word));
		}
	}
	/* Writes to a BAR are posted. A read returns only after they have arrived. */
	atomic_thread_fence(memory_order_seq_cst);
	if (bytes)
		(void)device[bytes - 1];
}

static int sync_dmabuf(const struct given_memory *given, uint64_t when, struct fault *fault)
{
	struct dma_buf_sync sync = { when | DMA_BUF_SYNC_RW };

	if (given->file || !ioctl((int)given->dmabuf, DMA_BUF_IOCTL_SYNC, &sync))
		return 0;
	return fault_set(fault, STEP_ALLOCATE, errno, "DMA_BUF_IOCTL_SYNC");
}

static int copy(struct buffer *buffer, size_t offset, char *data, size_t bytes, bool to_device,
		struct fault *fault)
{
	const struct given_source *own = buffer->spec.source->private;
	const struct given_buffer *part = buffer->private;
	int ret;

	if (!part->mapping)
		return fault_unsupported(fault, STEP_ALLOCATE,
					 fmt("the CPU cannot map this dma-buf (%s), so its data "
					     "cannot be checked; add "
					     "--mmap with a file of the same memory, or use "
					     "--memory-plugin",
					     strerror(part->err)));
	ret = sync_dmabuf(&own->given, DMA_BUF_SYNC_START, fault);
	if (ret)
		return ret;
	copy_aligned((char *)(uintptr_t)buffer->address + offset, data, bytes, to_device);
	return sync_dmabuf(&own->given, DMA_BUF_SYNC_END, fault);
}

static int given_write(struct buffer *buffer, size_t offset, const void *data, size_t bytes,
		       struct fault *fault)
{
	return copy(buffer, offset, (char *)data, bytes, true, fault);
}

static int given_read(struct buffer *buffer, size_t offset, void *data, size_t bytes,
		      struct fault *fault)
{
	return copy(buffer, offset, data, bytes, false, fault);
}

static const struct memory_ops given_ops = {
	.alloc = given_alloc,
	.free = given_free,
	.export = given_export,
	.write = given_write,
	.read = given_read,
};

/* Notes how much lies after @offset in a file of @bytes. */
static const char *limit_size(struct memory_source *source, const char *name, int64_t bytes,
			      int64_t offset)
{
	if (bytes - offset < getpagesize())
		return fmt("%s has %s, which leaves less than a page after offset %lld", name,
			   size_text(MAX(bytes, 0)), (long long)offset);
	bytes = (bytes - offset) / getpagesize() * getpagesize();
	source->bytes = source->bytes ? MIN(source->bytes, bytes) : bytes;
	return NULL;
}

/* The last PCI address in the sysfs path of a device node, or of a file such as resource2. */
static const char *device_of(const char *file, const struct stat *st)
{
	const char *path = S_ISCHR(st->st_mode) ? fmt("/sys/dev/char/%u:%u", major(st->st_rdev),
						      minor(st->st_rdev)) :
						  file;
	const char *found = NULL;
	char real[PATH_MAX];
	strings parts = text_split(realpath(path, real) && text_starts(real, "/sys/") ? real : "",
				   "/");

	list_each(part, &parts)
		if (strlen(part) >= strlen("0000:00:00.0") &&
		    pci_addr_parse(part, &(struct pci_addr){ 0 }))
			found = part;
	return found;
}

static const char *open_file(struct memory_source *source, struct given_source *own)
{
	const char *file = own->given.file, *problem = NULL;
	int fd = open(file, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat st = { 0 };
	char *mapping;

	if (fd < 0)
		return fmt("cannot open %s: %s", file, strerror(errno));
	fstat(fd, &st);
	if (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode))
		problem = limit_size(source, file,
				     S_ISREG(st.st_mode) ? st.st_size : lseek(fd, 0, SEEK_END),
				     own->given.file_offset);
	close(fd);
	if (problem)
		return problem;
	mapping = map_start(own, getpagesize());
	if (!mapping)
		return fmt("cannot map %s at offset %lld: %s", file,
			   (long long)own->given.file_offset, strerror(errno));
	problem = classify_address((uintptr_t)mapping, &source->has_address);
	munmap(mapping, getpagesize());
	if (problem)
		return problem;
	source->is_host = !source->has_address && !source->has_dmabuf;
	source->device = device_of(file, &st);
	/* A test overwrites its memory, and a file or a disk may hold data that someone needs. */
	if (source->is_host && !S_ISCHR(st.st_mode))
		own->sharing = MAP_PRIVATE;
	else if (!source->has_address && !S_ISCHR(st.st_mode) && st.st_nlink)
		return fmt("%s is an ordinary file, so it cannot be the memory of the dma-buf",
			   file);
	return NULL;
}

static const char *open_dmabuf(struct memory_source *source, const struct given_memory *given)
{
	const char *name = fmt("descriptor %d", (int)given->dmabuf);
	struct statfs fs;

	if (fstatfs((int)given->dmabuf, &fs))
		return fmt("%s is not open; sudo closes inherited descriptors", name);
	if (fs.f_type != DMA_BUF_MAGIC)
		return fmt("%s is not a dma-buf", name);
	source->name = name;
	source->has_dmabuf = true;
	return limit_size(source, name, lseek((int)given->dmabuf, 0, SEEK_END),
			  given->dmabuf_offset);
}

const char *source_open_given(struct memory_source *source, const struct given_memory *given)
{
	struct given_source *own = pool_new(struct given_source);
	const char *problem = NULL;

	*own = (struct given_source){ *given, MAP_SHARED, PTHREAD_MUTEX_INITIALIZER };
	*source = (struct memory_source){ &given_ops, given->file, .is_fixed = true,
					  .dmabuf = (int)given->dmabuf, .private = own };
	if ((given->file_offset | given->dmabuf_offset) % getpagesize())
		return fmt("an offset must be a multiple of the page size, %d", getpagesize());
	if (given->dmabuf >= 0)
		problem = open_dmabuf(source, given);
	return problem || !given->file ? problem : open_file(source, own);
}
