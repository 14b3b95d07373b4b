// SPDX-License-Identifier: GPL-2.0
/*
 * A stand-in libcufile.so.0, on top of the stand-in libcuda. It moves data with the CPU, and
 * counts it in a constructed /proc/driver/nvidia-fs/stats as if nvidia-fs had.
 *
 *   MOCK_CUFILE_FAULT   fallback, corrupt-read, corrupt-write, idle, short, full, refuse or hang
 *   MOCK_CUFILE_P2PDMA  set: transfers count as the kernel's P2PDMA
 *   MOCK_CUFILE_STATS   set: it has the statistics of libcufile 1.15
 *   MOCK_CUFILE_SEEN    a file that gets a copy of the configuration that it was given
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sys/cuda.h"
#include "sys/cufile.h"

#define X(result, name, optional, parameters) result name parameters;
CUFILE_CALLS(X)
CUFILE_NEW_CALLS(X)
#undef X
#define X(name, optional, parameters) cuda_result name parameters;
CUDA_CALLS(X)
#undef X

enum { NOT_INITIALIZED = 5001, NOT_SUPPORTED = 5008, CUDA_ERROR = 5011, INVALID = 5022 };

#define NVFS_STATS "/proc/driver/nvidia-fs/stats"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cufile_statistics statistics = { .nr_gpus = 1 };
static size_t nvfs_bytes[2];
static bool opened, counting;

static bool fault_is(const char *name)
{
	const char *fault = getenv("MOCK_CUFILE_FAULT");

	return fault && !strcmp(fault, name);
}

static void append(const char *variable, const char *text)
{
	const char *path = getenv(variable);
	FILE *file = path ? fopen(path, "a") : NULL;

	if (file) {
		fputs(text, file);
		fclose(file);
	}
}

static const char *contents(const char *path)
{
	static char text[1 << 16];
	int fd = path ? open(path, O_RDONLY) : -1;
	ssize_t len = fd < 0 ? 0 : read(fd, text, sizeof(text) - 1);

	text[len > 0 ? len : 0] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

cufile_status cuFileDriverOpen(void)
{
	append("MOCK_CUFILE_SEEN", contents(getenv("CUFILE_ENV_PATH_JSON")));
	counting = strstr(contents(NVFS_STATS), "readMiB=");
	opened = true;
	return (cufile_status){ 0 };
}

cufile_status cuFileDriverClose_v2(void)
{
	opened = false;
	return (cufile_status){ 0 };
}

cufile_status cuFileHandleRegister(void **handle, cufile_descriptor *descriptor)
{
	if (!opened)
		return (cufile_status){ NOT_INITIALIZED };
	if (descriptor->type != CUFILE_HANDLE_FD || !(fcntl(descriptor->fd, F_GETFL) & O_DIRECT))
		return (cufile_status){ INVALID };
	if (fault_is("refuse")) {
		append("CUFILE_LOGFILE_PATH", " now ERROR  the stand-in refuses this file\n");
		return (cufile_status){ NOT_SUPPORTED };
	}
	*handle = memcpy(malloc(sizeof(int)), &descriptor->fd, sizeof(int));
	return (cufile_status){ 0 };
}

void cuFileHandleDeregister(void *handle)
{
	free(handle);
}

cufile_status cuFileBufRegister(const void *memory, size_t bytes, int flags)
{
	char last;

	return (cufile_status){ cuMemcpyDtoH_v2(&last, (uintptr_t)memory + bytes - 1, 1) ?
					CUDA_ERROR :
					0 };
}

cufile_status cuFileBufDeregister(const void *memory)
{
	return (cufile_status){ 0 };
}

cufile_status cuFileGetStatsL3(cufile_statistics *copy)
{
	*copy = statistics;
	return (cufile_status){ getenv("MOCK_CUFILE_STATS") ? 0 : INVALID };
}

static void count(bool write, size_t bytes)
{
	struct cufile_counts *tally = write ? &statistics.gpus[0].writes :
					      &statistics.gpus[0].reads;
	FILE *file;

	pthread_mutex_lock(&lock);
	tally->bytes += bytes;
	tally->total++;
	if (fault_is("fallback")) {
		tally->posix++;
	} else if (getenv("MOCK_CUFILE_P2PDMA")) {
		tally->p2pdma++;
	} else {
		tally->nvfs++;
		nvfs_bytes[write] += bytes;
	}
	file = counting ? fopen(NVFS_STATS, "r+") : NULL;
	if (file) {
		fprintf(file, "Active Process: 1\nReads : readMiB=%zu\nWrites : writeMiB=%zu\n",
			nvfs_bytes[0] >> 20, nvfs_bytes[1] >> 20);
		fclose(file);
	}
	pthread_mutex_unlock(&lock);
}

static ssize_t move(int fd, cuda_ptr memory, char *bounce, size_t bytes, off_t offset, bool write)
{
	ssize_t moved;

	if (write && cuMemcpyDtoH_v2(bounce, memory, bytes))
		return -CUDA_ERROR;
	moved = write ? (ssize_t)bytes : pread(fd, bounce, bytes, offset);
	if (fault_is(write ? "corrupt-write" : "corrupt-read") && moved > 0)
		bounce[bytes - 1] ^= 4;
	if (write)
		return pwrite(fd, bounce, bytes, offset);
	return moved > 0 && cuMemcpyHtoD_v2(memory, bounce, moved) ? -CUDA_ERROR : moved;
}

static ssize_t transfer(void *handle, const void *memory, size_t bytes, off_t offset, bool write)
{
	ssize_t moved = (ssize_t)bytes;
	char *bounce;

	while (fault_is("hang"))
		pause();
	if (write && fault_is("full")) {
		errno = ENOSPC;
		return -1;
	}
	bounce = aligned_alloc(4096, bytes);
	if (!fault_is("idle"))
		moved = move(*(int *)handle, (uintptr_t)memory, bounce, bytes, offset, write);
	free(bounce);
	if (moved > 0)
		count(write, moved);
	return fault_is("short") ? moved - 512 : moved;
}

ssize_t cuFileRead(void *handle, void *memory, size_t bytes, off_t offset, off_t skip)
{
	return transfer(handle, (char *)memory + skip, bytes, offset, false);
}

ssize_t cuFileWrite(void *handle, const void *memory, size_t bytes, off_t offset, off_t skip)
{
	return transfer(handle, (const char *)memory + skip, bytes, offset, true);
}
