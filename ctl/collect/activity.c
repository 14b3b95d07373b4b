// SPDX-License-Identifier: GPL-2.0
#include "collect/activity.h"

#include <ctype.h>
#include <unistd.h>

#include "collect/sources.h"
#include "sys/cuda.h"

/* Monitors and nvidia-persistenced hold the GPU's node too; only CUDA opens nvidia-uvm. */
static bool has_cuda_open(const char *pid, const char *gpu_node)
{
	const struct fs live = FS_LIVE;
	bool gpu = false, uvm = false;
	strings fds;
	char *target;

	read_dir(&live, fmt("/proc/%s/fd", pid), &fds);
	list_each(fd, &fds) {
		if (fs_readlink(&live, fmt("/proc/%s/fd/%s", pid, fd), &target))
			continue;
		gpu |= text_is(target, gpu_node);
		uvm |= text_is(target, "/dev/nvidia-uvm");
	}
	return gpu && uvm;
}

bool gpu_in_use(const struct gpu *gpu)
{
	const struct fs live = FS_LIVE;
	strings pids;
	int count;

	if (gpu->vendor != GPU_NVIDIA)
		return false;
	count = nvml_count_processes(gpu->pci->bdf);
	if (count >= 0)
		return count;
	/* Containers are often given CUDA without NVML. */
	read_dir(&live, "/proc", &pids);
	list_each(pid, &pids)
		if (isdigit((unsigned char)*pid) && !text_is(pid, fmt("%d", getpid())) &&
		    has_cuda_open(pid, fmt("/dev/nvidia%d", (int)gpu->minor.num)))
			return true;
	return false;
}
