// SPDX-License-Identifier: GPL-2.0
#include "analysis/reg_methods.h"

#include "analysis/platform.h"

#define NVIDIA_FIRST_DMABUF 515

static struct reg_method works(const char *why)
{
	return (struct reg_method){ ANSWER_YES, OBSTACLE_NONE, why };
}

static struct reg_method blocked(enum reg_obstacle obstacle, const char *why)
{
	return (struct reg_method){ ANSWER_NO, obstacle, why };
}

static struct reg_method undecided(const char *why)
{
	return (struct reg_method){ ANSWER_UNKNOWN, OBSTACLE_UNREAD, why };
}

static const char *live_client(const struct peermem *peermem, enum gpu_vendor vendor)
{
	if (vendor == GPU_AMD)
		return strings_have(&peermem->registered, "amdkfd") ? "amdkfd" : NULL;
	list_each(client, &peermem->clients)
		if (text_starts(client, "nv"))
			return client;
	return strings_have(&peermem->registered, "nv_mem") ? "nv_mem" : NULL;
}

static struct reg_method judge_peermem(const struct node *node, const struct route *route)
{
	const struct peermem *peermem = &node->peermem;
	const struct rdma_dev *nic = route->port->dev;
	const char *client = live_client(peermem, route->gpu->vendor);

	if (client && nic->family && nic->family->peer_memory)
		return works(fmt("%s is loaded", client));
	if (client)
		return undecided(
			fmt("%s is loaded, but whether the driver of %s uses it is not known",
			    client, nic->name));
	if (!known(node->kernel.module_list))
		return undecided(fmt("/sys/module: %s", fact_why(node->kernel.module_list)));
	if (absent(peermem->exporter) && (!known(node->installed.api_exporter) ||
					  node_module(node, node->installed.api_exporter.text)))
		return blocked(OBSTACLE_NO_API, "this RDMA core has no peer-memory API");
	if (route->gpu->vendor == GPU_NVIDIA)
		return blocked(OBSTACLE_NO_CLIENT, "nvidia_peermem is not loaded");
	if (absent(peermem->amd_client))
		return blocked(OBSTACLE_NO_CLIENT, "this amdgpu has no peer-memory client");
	return undecided("amdgpu registers its client without a trace that can be read");
}

static struct reg_method judge_nvidia_export(const struct nvidia_driver *driver)
{
	if (!known(driver->open))
		return undecided(fmt("/proc/driver/nvidia/version: %s", fact_why(driver->open)));
	if (!driver->open.num || strtol(driver->version.text, NULL, 10) < NVIDIA_FIRST_DMABUF)
		return blocked(OBSTACLE_PROPRIETARY,
			       "the proprietary NVIDIA module exports no dma-buf");
	return works("the open NVIDIA module exports it");
}

static struct reg_method judge_amd_export(const struct node *node, const struct route *route)
{
	const struct pci_dev *nic = route->port->dev->pci;

	if (!known(node->kernel.p2pdma_built))
		return undecided("whether the kernel has P2PDMA is not known");
	if (!node->kernel.p2pdma_built.num)
		return blocked(OBSTACLE_NO_P2PDMA, "without P2PDMA in the kernel, amdgpu moves the "
						   "buffer to system memory");
	if (nic && pci_peer(route->gpu->pci, nic)->verdict == P2PDMA_NO)
		return blocked(OBSTACLE_NO_P2PDMA, "the kernel refuses P2PDMA on this path, so "
						   "amdgpu moves the buffer to system memory");
	return works("amdgpu exports it");
}

static struct reg_method judge_dmabuf(const struct node *node, const struct route *route)
{
	const struct rdma_dev *nic = route->port->dev;
	struct reg_method export = route->gpu->vendor == GPU_AMD ?
					   judge_amd_export(node, route) :
					   judge_nvidia_export(&node->nvidia);

	if (fact_is(nic->imports_dmabuf, 0))
		return blocked(OBSTACLE_NIC, fmt("%s cannot import a dma-buf on this kernel",
						 nic->driver.text ? nic->driver.text : nic->name));
	if (export.usable != ANSWER_YES)
		return export;
	if (!known(nic->imports_dmabuf))
		return undecided(
			fmt("whether the driver of %s imports a dma-buf is not known", nic->name));
	return works(fmt("%s, and %s imports it", export.why, nic->driver.text));
}

static const char *why_unfit(const struct route *route)
{
	switch (route->gpu_state) {
	case GPU_INCAPABLE:
		if (route->gpu->vendor == GPU_AMD)
			return "an integrated or desktop Radeon is not meant for RDMA";
		return gpu_is_gb10(route->gpu) ? "GB10 has no GPUDirect RDMA, by design" :
						 "GeForce cards have no GPUDirect RDMA";
	case GPU_PASSED_THROUGH:
		return "the GPU is passed through to a guest";
	case GPU_NO_DRIVER:
		return "the GPU's driver is not bound";
	case GPU_NOT_GIVEN:
		return "this process may not open the GPU";
	case GPU_USABLE:
		break;
	}
	return NULL;
}

void reg_methods_judge(const struct node *node, struct route *route)
{
	if (route->gpu_state != GPU_USABLE) {
		route->peermem = blocked(OBSTACLE_GPU, why_unfit(route));
	} else if (!route->port) {
		route->peermem = blocked(OBSTACLE_NO_NIC, "there is no RDMA port");
	} else if (route->port->dev->software) {
		route->peermem = blocked(OBSTACLE_NO_NIC,
					 "a software RDMA device cannot reach GPU memory");
	} else if (route->gpu->vendor == GPU_OTHER) {
		route->peermem =
			undecided("how this accelerator's driver shares memory is not known");
	} else {
		route->peermem = judge_peermem(node, route);
		route->dmabuf = judge_dmabuf(node, route);
		return;
	}
	route->dmabuf = route->peermem;
}
