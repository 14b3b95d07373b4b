// SPDX-License-Identifier: GPL-2.0
/*
 * Registers GPU memory straight through the stand-in modules.
 *   register TIMES [THREADS]   each thread registers and deregisters; prints the ns for one
 *   register hold FILE         keeps one region until FILE exists
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "../mock/kmod/requests.h"

#define MOST_THREADS 512

static const struct mock_range range = { 0x7f0000000000, 65536 };
static long times;
static int peer;

static int must(int ret, const char *what)
{
	if (ret < 0) {
		perror(what);
		exit(1);
	}
	return ret;
}

static void *repeat(void *unused)
{
	for (long i = 0; i < times; i++)
		ioctl(peer, MOCK_PEER_DEREGISTER,
		      must(ioctl(peer, MOCK_PEER_REGISTER, &range), "register"));
	return NULL;
}

int main(int argc, char **argv)
{
	long nr_threads = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
	pthread_t threads[MOST_THREADS];
	struct timespec start, end;

	must(argc > 1 && nr_threads <= MOST_THREADS ? 0 : -1, "usage");
	peer = must(open("/dev/mock_peer", O_RDWR), "/dev/mock_peer");
	must(ioctl(open("/dev/mock_gpu", O_RDWR), MOCK_GPU_ALLOCATE, &range), "/dev/mock_gpu");
	if (argc > 2 && !strcmp(argv[1], "hold")) {
		must(ioctl(peer, MOCK_PEER_REGISTER, &range), "register");
		while (access(argv[2], F_OK))
			usleep(20000);
		return 0;
	}
	times = strtol(argv[1], NULL, 10);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < nr_threads; i++)
		must(-pthread_create(&threads[i], NULL, repeat, NULL), "thread");
	for (long i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%.0f\n",
	       ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
		       (double)(times * nr_threads));
	return 0;
}
