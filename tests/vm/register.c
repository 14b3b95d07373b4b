// SPDX-License-Identifier: GPL-2.0
/*
 * Registers a page of the lab's GPU with labnic0, as a job would.
 *   register TIMES [THREADS]   each thread registers and deregisters; prints the ns for one
 *   register hold FILE         keeps one region until FILE exists
 */
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "../mock/kmod/requests.h"

#define MOST_THREADS 512

static const struct mock_range range = { 0x600000000000, GPU_PAGE_BYTES };
static long times;
static struct ibv_pd *pd;

static void must(bool worked, const char *what)
{
	if (!worked) {
		perror(what);
		exit(1);
	}
}

static void open_nic(void)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;

	while (device && *device && strcmp((*device)->name, "labnic0") != 0)
		device++;
	context = device && *device ? ibv_open_device(*device) : NULL;
	pd = context ? ibv_alloc_pd(context) : NULL;
	must(pd, "labnic0");
}

static struct ibv_mr *register_page(void)
{
	struct ibv_mr *mr = ibv_reg_mr(pd, (void *)(uintptr_t)range.address, range.bytes,
				       IBV_ACCESS_LOCAL_WRITE);

	must(mr, "ibv_reg_mr");
	return mr;
}

static void *repeat(void *unused)
{
	for (long i = 0; i < times; i++)
		ibv_dereg_mr(register_page());
	return NULL;
}

int main(int argc, char **argv)
{
	long nr_threads = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	pthread_t threads[MOST_THREADS];
	struct timespec start, end;

	must(argc > 1 && nr_threads <= MOST_THREADS, "usage");
	open_nic();
	/* As CUDA does, keep the CPU out of the device's addresses. */
	must(mmap((void *)(uintptr_t)range.address, range.bytes, PROT_NONE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED,
	     "mmap");
	must(ioctl(open(MOCK_GPU_DEVICE, O_RDWR), MOCK_GPU_ALLOCATE, &range) >= 0, MOCK_GPU_DEVICE);
	if (argc > 2 && !strcmp(argv[1], "hold")) {
		register_page();
		while (access(argv[2], F_OK))
			usleep(20000);
		return 0;
	}
	times = strtol(argv[1], NULL, 10);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < nr_threads; i++)
		must(!pthread_create(&threads[i], NULL, repeat, NULL), "thread");
	for (long i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.0f\n",
	       ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
		       (double)(times * nr_threads));
	return 0;
}
