// SPDX-License-Identifier: GPL-2.0
/*
 * Talks to /dev/gdr in a guest.
 *   ioctl abi           checks what gdr.h promises about bad and differently sized requests
 *   ioctl storm FILE    seeded random requests from four threads, until FILE exists
 *   ioctl rights [drop] prints the numbers of the requests that give EPERM; with drop, it
 *                       first starts a trace as root and then becomes nobody
 *   ioctl regions FILE  asks for regions by id, over and over, until FILE exists
 *   ioctl faults        fails each allocation of each request in turn, where the kernel can
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <uapi/gdr.h>
#include <unistd.h>

#include "../mock/kmod/requests.h"

static const struct {
	unsigned long number;
	uint32_t size, first_size;
} requests[] = {
	{ GDR_IOC_VERSION, sizeof(struct gdr_version_args), GDR_VERSION_ARGS_SIZE_V1 },
	{ GDR_IOC_P2P, sizeof(struct gdr_p2p_args), GDR_P2P_ARGS_SIZE_V1 },
	{ GDR_IOC_PCI, sizeof(struct gdr_pci_args), GDR_PCI_ARGS_SIZE_V1 },
	{ GDR_IOC_DEVICE, sizeof(struct gdr_device_args), GDR_DEVICE_ARGS_SIZE_V1 },
	{ GDR_IOC_PORT, sizeof(struct gdr_port_args), GDR_PORT_ARGS_SIZE_V1 },
	{ GDR_IOC_GID, sizeof(struct gdr_gid_args), GDR_GID_ARGS_SIZE_V1 },
	{ GDR_IOC_PEERMEM, sizeof(struct gdr_peermem_args), GDR_PEERMEM_ARGS_SIZE_V1 },
	{ GDR_IOC_EVENTS, sizeof(struct gdr_events_args), GDR_EVENTS_ARGS_SIZE_V1 },
	{ GDR_IOC_TRACE, sizeof(struct gdr_trace_args), GDR_TRACE_ARGS_SIZE_V1 },
	{ GDR_IOC_PROBE, sizeof(struct gdr_probe_args), GDR_PROBE_ARGS_SIZE_V1 },
	{ GDR_IOC_CLIENT, sizeof(struct gdr_client_args), GDR_CLIENT_ARGS_SIZE_V1 },
	{ GDR_IOC_DMABUF, sizeof(struct gdr_dmabuf_args), GDR_DMABUF_ARGS_SIZE_V1 },
	{ GDR_IOC_REGION, sizeof(struct gdr_region_args), GDR_REGION_ARGS_SIZE_V1 },
	{ GDR_IOC_CALLBACKS, sizeof(struct gdr_callbacks_args), GDR_CALLBACKS_ARGS_SIZE_V1 },
	{ GDR_IOC_OWN_MAPPING, sizeof(struct gdr_own_mapping_args), GDR_OWN_MAPPING_ARGS_SIZE_V1 },
};

#define ENOUGH_ANSWERS 100
/* Ids are handed out in turn, and the tests that sweep them make fewer regions than this. */
#define REGION_IDS 64
#define NR_REQUESTS (sizeof(requests) / sizeof(requests[0]))

union args {
	uint32_t words[GDR_ARGS_SIZE_MAX / 4 + 1];
	uint64_t quads[GDR_ARGS_SIZE_MAX / 8];
	struct gdr_p2p_args p2p;
	struct gdr_port_args port;
	struct gdr_device_args device;
	struct gdr_probe_args probe;
	struct gdr_dmabuf_args dmabuf;
	struct gdr_callbacks_args callbacks;
	struct gdr_own_mapping_args own_mapping;
};

static _Thread_local int fd = -1;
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

/* Ends the thread's subscription, if it has one. */
static void reopen(void)
{
	if (fd >= 0)
		close(fd);
	fd = open("/dev/gdr", O_RDONLY | O_NONBLOCK);
	EXPECT(fd < 0 ? errno : 0, 0);
}

/* Returns -1 without the lab's GPU driver. The dma-buf keeps the GPU memory allocated. */
static int make_dmabuf(unsigned long bytes)
{
	static _Atomic uint64_t nr_made;
	const struct mock_range range = { ++nr_made << 32, bytes };
	int gpu = open(MOCK_GPU_DEVICE, O_RDWR), buffer;

	if (gpu < 0)
		return -1;
	EXPECT(ioctl(gpu, MOCK_GPU_ALLOCATE, &range) < 0 ? errno : 0, 0);
	buffer = ioctl(gpu, MOCK_GPU_EXPORT, &range);
	close(gpu);
	return buffer;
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
	EXPECT(call_with(i, requests[i].first_size - 1, 0, 0), EINVAL);
	EXPECT(call_with(i, requests[i].first_size, 0, 0), call_with(i, size, 0, 0));
	EXPECT(call_with(i, size, 1U << 31, 0), EINVAL);
	EXPECT(call_with(i, GDR_ARGS_SIZE_MAX + 1, 0, 0), E2BIG);
	EXPECT(call_with(i, size + 4, 0, 1), E2BIG);
	EXPECT(call_with(i, size + 4, 0, 0), call_with(i, size, 0, 0));
}

static int read_error(void *to, size_t bytes)
{
	return read(fd, to, bytes) < 0 ? errno : 0;
}

static int probe(uint32_t kind, const char *symbol)
{
	struct gdr_probe_args args = { sizeof(args), 0, kind };

	memcpy(args.symbol, symbol, strlen(symbol));
	return call(GDR_IOC_PROBE, &args);
}

static int own_mapping(uint32_t action)
{
	struct gdr_own_mapping_args args = { sizeof(args), 0, action };

	return call(GDR_IOC_OWN_MAPPING, &args);
}

static void check_own_mapping(void)
{
	EXPECT(own_mapping(GDR_OWN_MAPPING_EXAMINE), EINVAL);
	EXPECT(own_mapping(GDR_OWN_MAPPING_FOLLOW), 0);
	EXPECT(own_mapping(GDR_OWN_MAPPING_FOLLOW), 0);
	EXPECT(own_mapping(GDR_OWN_MAPPING_EXAMINE), ENOENT);
	EXPECT(own_mapping(GDR_OWN_MAPPING_COUNT_LEFT), 0);
	EXPECT(own_mapping(0), EINVAL);
	EXPECT(own_mapping(GDR_OWN_MAPPING_COUNT_LEFT + 1), EINVAL);
}

/* No function or variable of gdr.ko is a client, and neither is an address outside any module. */
static void check_callbacks(void)
{
	struct gdr_callbacks_args args = { sizeof(args), .address = (uintptr_t)&args };
	FILE *symbols = fopen("/proc/kallsyms", "r");
	char line[1024];
	int tried = 0;

	EXPECT(call(GDR_IOC_CALLBACKS, &args), ENOENT);
	while (sizeof(long) == 8 && fgets(line, sizeof(line), symbols)) {
		args.address = strstr(line, "[gdr]") ? strtoull(line, NULL, 16) : 0;
		if (args.address && ++tried)
			EXPECT(call(GDR_IOC_CALLBACKS, &args), ENOENT);
	}
	EXPECT(tried > 50, sizeof(long) == 8);
	fclose(symbols);
}

static void check_streams(void)
{
	struct gdr_events_args events = { sizeof(events) };
	struct gdr_trace_args trace = { sizeof(trace) };
	struct gdr_call record;

	reopen();
	EXPECT(read_error(&record, sizeof(record)), EINVAL);
	EXPECT(probe(GDR_CALL_ACQUIRE, "absent:function"), EINVAL);
	EXPECT(call(GDR_IOC_EVENTS, &events), 0);
	EXPECT(own_mapping(GDR_OWN_MAPPING_FOLLOW), EINVAL);
	EXPECT(events.record_bytes, sizeof(struct gdr_event));
	EXPECT(read_error(&record, events.record_bytes - 1), EINVAL);
	EXPECT(call(GDR_IOC_TRACE, &trace), EBUSY);
	reopen();
	EXPECT(call(GDR_IOC_TRACE, &trace), 0);
	EXPECT(trace.record_bytes, sizeof(record));
	EXPECT(read_error(&record, sizeof(record)), EAGAIN);
	EXPECT(probe(GDR_CALL_ACQUIRE, "absent:function"), 0);
	EXPECT(probe(GDR_CALL_RELEASE, "absent:function"), EEXIST);
	EXPECT(probe(0, "absent:other"), EINVAL);
	EXPECT(probe(GDR_CALL_PROBES_CHANGED, "absent:other"), EINVAL);
	EXPECT(probe(GDR_CALL_ACQUIRE, "schedule"), EINVAL);
	EXPECT(probe(GDR_CALL_ACQUIRE, "gdr:gdr_publish"), EINVAL);
	check_own_mapping();
	reopen();
}

static void check_dmabuf(void)
{
	struct gdr_dmabuf_args args = { sizeof(args), .fd = fd, .nic.bus = 4 };

	EXPECT(call(GDR_IOC_DMABUF, &args), EINVAL);
	args.fd = -1;
	EXPECT(call(GDR_IOC_DMABUF, &args), EBADF);
	args.flags = GDR_DMABUF_PINNED | GDR_DMABUF_REVOCABLE;
	EXPECT(call(GDR_IOC_DMABUF, &args), EINVAL);
	args.flags = 0;
	args.fd = make_dmabuf(2 * GDR_DMABUF_BYTES_MAX);
	if (args.fd >= 0)
		EXPECT(call(GDR_IOC_DMABUF, &args), EFBIG);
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
	check_streams();
	check_dmabuf();
	check_callbacks();
}

/* Fills in a random request. Most of its values refer to something that exists. */
static void make_request(union args *args, size_t i, unsigned int *seed, int dmabuf)
{
	static const char *const symbols[] = {
		"peer_client:own_acquire", "peer_client:own_release", "nvidia:nvidia_p2p_get_pages",
		"stall_ib:query_port",	   "ib_core:ib_query_port",
	};
	static const uint32_t buses[] = { 0, 1, 2, 3, 4, 5, 7, 8, 0x80, 0x81 };

	memset(args, 0, sizeof(*args));
	args->words[0] = requests[i].size;
	if (requests[i].number == GDR_IOC_P2P || requests[i].number == GDR_IOC_PCI) {
		args->words[3] = buses[rand_r(seed) % 10];
		args->words[5] = buses[rand_r(seed) % 10];
	} else if (requests[i].number == GDR_IOC_PROBE) {
		args->probe.kind = 1 + rand_r(seed) % GDR_CALL_GPU_FREE;
		strcpy(args->probe.symbol, symbols[rand_r(seed) % 5]);
	} else if (requests[i].number == GDR_IOC_DMABUF) {
		args->dmabuf.flags = GDR_DMABUF_PROVIDER |
				     GDR_DMABUF_CHECK_UNMAP * (rand_r(seed) % 2) |
				     GDR_DMABUF_PINNED * (rand_r(seed) % 3);
		args->dmabuf.fd = dmabuf;
		args->dmabuf.nic.bus = buses[rand_r(seed) % 10];
		args->dmabuf.provider.bus = buses[rand_r(seed) % 10];
	} else if (requests[i].number == GDR_IOC_OWN_MAPPING) {
		args->own_mapping.action = 1 + rand_r(seed) % GDR_OWN_MAPPING_COUNT_LEFT;
	} else if (requests[i].number == GDR_IOC_CALLBACKS) {
		/* Somewhere in x86-64's area for modules. */
		args->callbacks.address = 0xffffffffc0000000 +
					  (uint64_t)(rand_r(seed) % 0x100000) * 32;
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
	int dmabuf = make_dmabuf(GPU_PAGE_BYTES), overtime = 0;
	union args args;

	reopen();
	while (access(stop_file, F_OK) || (answered < ENOUGH_ANSWERS && ++overtime < 1000)) {
		size_t i = rand_r(&seed) % NR_REQUESTS;

		/* Leave the emulated CPUs time for the removals that these requests race with. */
		usleep(rand_r(&seed) % 4000);
		if (rand_r(&seed) % 64 == 0)
			reopen();
		read_error(&args, rand_r(&seed) % sizeof(args));
		make_request(&args, i, &seed, dmabuf);
		if (call(requests[i].number, &args))
			continue;
		answered++;
		/* No reply may contain what looks like an x86-64 kernel pointer. */
		for (size_t q = 0; requests[i].number != GDR_IOC_GID && q < requests[i].size / 8;
		     q++)
			EXPECT(args.quads[q] >> 47 == 0x1ffff && args.quads[q] >> 32 != UINT32_MAX,
			       0);
	}
	return NULL;
}

/* Makes the nth allocation fail. Returns whether the previous setting had not yet triggered. */
static int fail_nth(int control, int n)
{
	char text[16] = "";

	EXPECT(pread(control, text, sizeof(text) - 1, 0) > 0, 1);
	dprintf(control, "%d", n);
	return strtol(text, NULL, 10) != 0;
}

static void check_faults(void)
{
	int control = open("/proc/thread-self/fail-nth", O_RDWR),
	    dmabuf = make_dmabuf(GPU_PAGE_BYTES);
	unsigned long refused = 0;

	EXPECT(control < 0 ? errno : 0, 0);
	for (size_t i = 0; i < NR_REQUESTS; i++) {
		for (int n = 1, spared = 0; !spared && n < 8; n++) {
			union args args = { .words = { sizeof(struct gdr_trace_args) } };
			unsigned int seed = 2;

			reopen();
			if (requests[i].number == GDR_IOC_PROBE ||
			    requests[i].number == GDR_IOC_OWN_MAPPING)
				EXPECT(call(GDR_IOC_TRACE, &args), 0);
			make_request(&args, i, &seed, dmabuf);
			fail_nth(control, n);
			refused += call(requests[i].number, &args) == ENOMEM;
			spared = fail_nth(control, 0);
		}
	}
	printf("%lu requests met ENOMEM\n", refused);
	EXPECT(refused > NR_REQUESTS, 1);
}

/* Stays on a region for as long as it exists, so that the last request races with its removal. */
static int sweep_regions(const char *stop_file)
{
	unsigned long found = 0;

	for (uint32_t id = 0; access(stop_file, F_OK); id = (id + 1) % REGION_IDS) {
		struct gdr_device_args device = { sizeof(device), GDR_QUERY_NEXT };

		for (; !call(GDR_IOC_DEVICE, &device); device.index++) {
			struct gdr_region_args region = { sizeof(region), 0, device.index, id };

			for (int tries = 0; tries < 1000 && !call(GDR_IOC_REGION, &region); tries++)
				found += region.pid && region.bytes;
		}
	}
	printf("%lu regions were found\n", found);
	return !found;
}

static int print_refused(bool drop)
{
	if (drop) {
		EXPECT(call(GDR_IOC_TRACE,
			    &(struct gdr_trace_args){ sizeof(struct gdr_trace_args) }),
		       0);
		EXPECT(setuid(65534), 0);
	}
	printf("refused:");
	for (size_t i = 0; i < NR_REQUESTS; i++)
		if (call_with(i, requests[i].size, 0, 0) == EPERM)
			printf(" %zu", i);
	puts(".");
	return 0;
}

int main(int argc, char **argv)
{
	pthread_t threads[4];

	reopen();
	if (argc > 1 && !strcmp(argv[1], "rights"))
		return print_refused(argc > 2);
	if (argc > 2 && !strcmp(argv[1], "regions"))
		return sweep_regions(argv[2]);
	if (argc < 3) {
		(argc == 2 && !strcmp(argv[1], "faults") ? check_faults : check_abi)();
		return 0;
	}
	for (size_t i = 0; i < 4; i++)
		EXPECT(pthread_create(&threads[i], NULL, storm, argv[2]), 0);
	for (size_t i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	printf("%lu requests answered\n", answered);
	return answered < ENOUGH_ANSWERS;
}
