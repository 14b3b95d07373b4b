// SPDX-License-Identifier: GPL-2.0
/*
 * Talks to /dev/gdr in a guest.
 *   ioctl abi           checks what gdr.h promises about bad and differently sized requests
 *   ioctl storm FILE    seeded random requests from four threads, until FILE exists
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <uapi/gdr.h>
#include <unistd.h>

static const struct {
	unsigned long number;
	uint32_t size;
} requests[] = {
	{ GDR_IOC_VERSION, sizeof(struct gdr_version_args) },
	{ GDR_IOC_P2P, sizeof(struct gdr_p2p_args) },
	{ GDR_IOC_PCI, sizeof(struct gdr_pci_args) },
	{ GDR_IOC_DEVICE, sizeof(struct gdr_device_args) },
	{ GDR_IOC_PORT, sizeof(struct gdr_port_args) },
	{ GDR_IOC_GID, sizeof(struct gdr_gid_args) },
	{ GDR_IOC_PEERMEM, sizeof(struct gdr_peermem_args) },
};

#define NR_REQUESTS (sizeof(requests) / sizeof(requests[0]))

union args {
	uint32_t words[GDR_ARGS_SIZE_MAX / 4 + 1];
	uint64_t quads[GDR_ARGS_SIZE_MAX / 8];
	struct gdr_p2p_args p2p;
	struct gdr_port_args port;
	struct gdr_device_args device;
};

static int fd;
static _Atomic unsigned long answered;

static int call(unsigned long number, void *args)
{
	return ioctl(fd, number, args) ? errno : 0;
}

#define EXPECT(got, want) expect(got, want, #got)

static void expect(long got, long want, const char *what)
{
	if (got != want) {
		fprintf(stderr, "%s is %ld, not %ld\n", what, got, want);
		exit(1);
	}
}

static int call_with(size_t i, uint32_t size, uint32_t flags, uint32_t tail)
{
	union args args = { .words = { size, flags } };

	args.words[requests[i].size / 4] = tail;
	return call(requests[i].number, &args);
}

static void check_sizes(size_t i)
{
	uint32_t size = requests[i].size;

	EXPECT(call(requests[i].number, NULL), EFAULT);
	EXPECT(call_with(i, 0, 0, 0), EINVAL);
	EXPECT(call_with(i, size - 1, 0, 0), EINVAL);
	EXPECT(call_with(i, size, 1U << 31, 0), EINVAL);
	EXPECT(call_with(i, GDR_ARGS_SIZE_MAX + 1, 0, 0), E2BIG);
	EXPECT(call_with(i, size + 4, 0, 1), E2BIG);
	EXPECT(call_with(i, size + 4, 0, 0), call_with(i, size, 0, 0));
}

static void check_abi(void)
{
	uint32_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			      0);
	union args args = { .words = { 1024 } };

	for (size_t i = 0; i < NR_REQUESTS; i++)
		check_sizes(i);
	EXPECT(call(_IO(GDR_IOC_TYPE, 0xff), &args), ENOTTY);
	EXPECT(call(GDR_IOC_VERSION, &args), 0);
	EXPECT(args.words[0], sizeof(struct gdr_version_args));
	EXPECT(args.words[2], GDR_ABI_VERSION);
	page[0] = sizeof(struct gdr_version_args);
	mprotect(page, 4096, PROT_READ);
	EXPECT(call(GDR_IOC_VERSION, page), EFAULT);

	args = (union args){ .p2p = { .size = sizeof(args.p2p), .client.bus = 0xee } };
	EXPECT(call(GDR_IOC_P2P, &args), ENODEV);
	args.p2p.client = (struct gdr_pci_addr){ .reserved = 1 };
	EXPECT(call(GDR_IOC_P2P, &args), EINVAL);

	args = (union args){ .device = { .size = sizeof(args.device), .flags = GDR_QUERY_NEXT } };
	EXPECT(call(GDR_IOC_DEVICE, &args), 0);
	args.port = (struct gdr_port_args){ sizeof(args.port), 0, args.device.index, 257 };
	EXPECT(call(GDR_IOC_PORT, &args), EINVAL);
}

/* Mostly values that name something which exists. */
static void make_request(union args *args, size_t i, unsigned int *seed)
{
	static const uint32_t buses[] = { 0, 1, 2, 3, 4, 5, 7, 8, 0x80, 0x81 };

	memset(args, 0, sizeof(*args));
	args->words[0] = requests[i].size;
	if (requests[i].number == GDR_IOC_P2P || requests[i].number == GDR_IOC_PCI) {
		args->words[3] = buses[rand_r(seed) % 10];
		args->words[5] = buses[rand_r(seed) % 10];
	} else {
		union args next = { .device = { sizeof(next.device), GDR_QUERY_NEXT,
						rand_r(seed) % 4 } };

		call(GDR_IOC_DEVICE, &next);
		args->words[2] = next.device.index;
		args->words[3] = 1;
		args->words[4] = rand_r(seed) % 3;
	}
	if (rand_r(seed) % 4 == 0)
		args->words[rand_r(seed) % 8] = (uint32_t)rand_r(seed) >> rand_r(seed) % 31;
}

static void *storm(void *stop_file)
{
	static _Atomic unsigned int next_seed;
	unsigned int seed = ++next_seed;
	union args args;

	while (access(stop_file, F_OK)) {
		size_t i = rand_r(&seed) % NR_REQUESTS;

		/* Leaves the emulated CPUs some time for the removals that this is to race with. */
		usleep(rand_r(&seed) % 4000);
		make_request(&args, i, &seed);
		if (call(requests[i].number, &args))
			continue;
		answered++;
		/* What an x86-64 kernel pointer looks like. */
		for (size_t q = 0; requests[i].number != GDR_IOC_GID && q < requests[i].size / 8;
		     q++)
			EXPECT(args.quads[q] >> 47 == 0x1ffff && args.quads[q] >> 32 != UINT32_MAX,
			       0);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	fd = open("/dev/gdr", O_RDONLY);
	EXPECT(fd < 0 ? errno : 0, 0);
	if (argc < 3) {
		check_abi();
		return 0;
	}
	for (size_t i = 0; i < 4; i++)
		EXPECT(pthread_create(&threads[i], NULL, storm, argv[2]), 0);
	for (size_t i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("%lu requests answered\n", answered);
	return answered < 100;
}
