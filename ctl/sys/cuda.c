// SPDX-License-Identifier: GPL-2.0
#include "sys/cuda.h"

#include <errno.h>

#include "sys/dl.h"

const struct cuda_lib *cuda_load(const char **why)
{
	static const struct dl_symbol symbols[] = {
#define X(name, optional, parameters) { #name, offsetof(struct cuda_lib, name), optional },
		CUDA_CALLS(X)
#undef X
	};
	static struct cuda_lib table;
	static struct dl_library library = DL_LIBRARY("libcuda.so.1", symbols, &table);

	return dl_load(&library, why);
}

struct nvml_lib {
	cuda_result (*init)(void);
	cuda_result (*shutdown)(void);
	cuda_result (*find)(const char *bdf, struct nvmlDevice_st **device);
	cuda_result (*processes)(struct nvmlDevice_st *device, unsigned int *count, void *list);
};

int nvml_count_processes(const char *bdf)
{
	static const struct dl_symbol symbols[] = {
		{ "nvmlInit_v2", offsetof(struct nvml_lib, init), false },
		{ "nvmlShutdown", offsetof(struct nvml_lib, shutdown), false },
		{ "nvmlDeviceGetHandleByPciBusId_v2", offsetof(struct nvml_lib, find), false },
		/* Its versions differ only in the list, which we do not ask for. */
		{ "nvmlDeviceGetComputeRunningProcesses", offsetof(struct nvml_lib, processes),
		  false },
	};
	static struct nvml_lib table;
	static struct dl_library library = DL_LIBRARY("libnvidia-ml.so.1", symbols, &table);
	const struct nvml_lib *nvml = dl_load(&library, NULL);
	struct nvmlDevice_st *device;
	unsigned int count = 0;
	cuda_result result;

	if (!nvml || nvml->init())
		return -ENOSYS;
	result = nvml->find(bdf, &device);
	if (!result)
		result = nvml->processes(device, &count, NULL);
	nvml->shutdown();
	return !result || result == NVML_RESULT_INSUFFICIENT_SIZE ? (int)count : -EIO;
}
