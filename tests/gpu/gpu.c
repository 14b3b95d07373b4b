// SPDX-License-Identifier: GPL-2.0
/*
 * `make test-gpu`: our CUDA, dma-buf and NVML code on the first real NVIDIA GPU, which must be
 * idle. The NIC is the stand-in, which copies with cuMemcpy, so this proves nothing about RDMA.
 */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/collect.h"
#include "mem/buffer.h"
#include "sys/cuda.h"
#include "util/units.h"
#include "xfer/path_test.h"

static int passed, failed;

static void check(bool ok, const char *what, const char *detail)
{
	printf("%s - %s%s%s\n", ok ? "ok" : "not ok", what, *detail ? ": " : "", detail);
	fflush(stdout);
	*(ok ? &passed : &failed) += 1;
}

static struct path_test transfer(const char *bdf, enum memory memory, size_t bytes)
{
	static struct rdma_dev dev = { .name = "standin0" };
	static const struct rdma_port port = { .dev = &dev, .number = 1 };
	const struct path_test_spec spec = {
		{ &port, .memory = memory }, { memory, bdf }, bytes, 10 * NS_PER_S
	};
	struct path_test test = { 0 };

	path_test_run(&spec, &test);
	return test;
}

static void check_transfers(const char *bdf, enum memory memory)
{
	static const size_t sizes[] = { 1, 4097, 4 * MIB };
	struct path_test test;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		test = transfer(bdf, memory, sizes[i]);
		check(test.ops[OP_WRITE].passed && test.ops[OP_READ].passed &&
			      test.ops[OP_SEND].passed,
		      fmt("%zu bytes by %s", sizes[i], memory_name(memory)),
		      test.ops[0].fault.text);
	}
	setenv("MOCK_VERBS_FAULT", "flip", 1);
	test = transfer(bdf, memory, 4 * MIB);
	unsetenv("MOCK_VERBS_FAULT");
	check(test.ops[0].fault.offset == 525289, "a flipped bit is found", test.ops[0].fault.text);
}

static void check_buffer(const struct gpu *gpu)
{
	const struct buffer_spec spec = { MEMORY_DMABUF, gpu->pci->bdf };
	const struct fs live = FS_LIVE;
	struct fault fault = { 0 };
	struct buffer buffer;
	char *info = NULL;

	check(!gpu_in_use(gpu), "the idle GPU is not in use", "");
	check(!buffer_alloc(&buffer, &spec, MIB, &fault), "export", fault.text);
	fs_read(&live, fmt("/proc/self/fdinfo/%d", buffer.dmabuf), &info, NULL);
	check(text_has(info, "nv_dmabuf"), "the descriptor is NVIDIA's dma-buf", "");
	check(nvml_count_processes(gpu->pci->bdf) == 1, "NVML counts this process", "");
	buffer_free(&buffer);
	buffer_alloc(&buffer, &spec, 4096 * GIB, &fault);
	check(fault.cuda_result == 2, "too large a buffer is refused", fault.text);
}

static void check_vmm(const char *bdf)
{
	const struct buffer_spec spec = { MEMORY_PEERMEM, bdf, .vmm = true };
	struct fault fault = { 0 };
	struct buffer buffer;

	check(!buffer_alloc(&buffer, &spec, MIB, &fault) &&
		      !buffer_fill(&buffer, 0, MIB, (struct pattern){ .stream = 1 }, &fault) &&
		      !buffer_check(&buffer, 0, MIB, 1, &fault),
	      "VMM memory holds a pattern", fault.text);
	buffer_free(&buffer);
}

int main(void)
{
	const struct fs live = FS_LIVE;
	const struct node *node = collect_node(&live, &(struct collect_options){ 0 });
	const struct gpu *gpu = NULL;
	struct fault fault = { 0 };
	const char *bdf = NULL;
	struct path_test test;

	setenv("MOCK_VERBS_DEVICE", "standin0", 1);
	check(!runtime_find_gpu(&cuda_memory, 0, &bdf, &fault), "CUDA has a GPU", fault.text);
	list_each(each, &node->gpus)
		if (text_is(bdf, each->pci->bdf))
			gpu = each;
	check(gpu, "sysfs has it at the same address", bdf ? bdf : "");
	if (gpu)
		check_buffer(gpu);
	if (bdf) {
		check_vmm(bdf);
		check_transfers(bdf, MEMORY_PEERMEM);
		check_transfers(bdf, MEMORY_DMABUF);
		test = transfer("0000:ee:1f.7", MEMORY_PEERMEM, 1);
		check(test.ops[0].fault.unsupported, "an address without a GPU",
		      test.ops[0].fault.text);
	}
	printf("%d passed, %d failed\n", passed, failed);
	return !!failed;
}
