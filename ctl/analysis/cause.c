// SPDX-License-Identifier: GPL-2.0
#include "analysis/cause.h"

#include <errno.h>

#include "analysis/platform.h"
#include "util/units.h"

enum {
	CUDA_OUT_OF_MEMORY = 2,
	CUDA_DEVICE_UNAVAILABLE = 46,
	CUDA_NOT_READY = 802,
	CUDA_DRIVER_MISMATCH = 803
};

bool fault_is_memlock(const struct node *node, const struct fault *fault)
{
	struct fact limit = process_memlock_bytes(&node->process);

	return known(limit) && limit.num < MEMLOCK_AMPLE_BYTES &&
	       (fault->step == STEP_REGISTER || fault->step == STEP_CONNECT) &&
	       fault->err == (limit.num ? ENOMEM : EPERM);
}

bool fault_is_handover(const struct node *node, const struct fault *fault)
{
	return fault->step == STEP_REGISTER && fault->err == ENOMEM &&
	       !fault_is_memlock(node, fault) && node_marked_by_handover(node);
}

bool fault_is_caused_by_job(const struct node *node, const struct fault *fault)
{
	return fault_is_memlock(node, fault) || fault->cuda_result == CUDA_OUT_OF_MEMORY ||
	       fault->cuda_result == CUDA_DRIVER_MISMATCH ||
	       fault->cuda_result == CUDA_DEVICE_UNAVAILABLE;
}

bool result_refused(const struct result *result)
{
	return result->memory != MEMORY_HOST && result->outcome != OUTCOME_PASS &&
	       result->fault.kind != FAULT_DRIVER &&
	       (result->fault.step == STEP_EXPORT || result->fault.step == STEP_REGISTER);
}

static const struct reg_method *reg_method_used(const struct result *result)
{
	return result->memory == MEMORY_PEERMEM ? &result->route->peermem : &result->route->dmabuf;
}

/* NVIDIA's exporter never checks P2PDMA with the kernel, so its EINVAL has another cause. */
bool result_lacks_p2pdma(const struct result *result)
{
	const struct pci_dev *nic = result->port->dev->pci;

	return result->memory == MEMORY_DMABUF && result->fault.step == STEP_REGISTER &&
	       result->fault.err == EINVAL && result->route && nic &&
	       !gpu_maker(result->route->gpu)->exports_dmabuf &&
	       pci_peer(result->route->gpu->pci, nic)->verdict == P2PDMA_NO;
}

static const char *refusal_cause(const struct result *result)
{
	const struct rdma_dev *dev = result->port->dev;
	const struct fault *fault = &result->fault;
	const struct reg_method *method = result->route ? reg_method_used(result) : NULL;
	const char *why = method && method->usable == ANSWER_NO ? method->why : NULL;

	if (result->traced)
		return result->traced;
	if (result_lacks_p2pdma(result))
		return fmt("the kernel does not allow P2PDMA between %s and %s",
			   result->route->gpu->pci->bdf, dev->pci->bdf);
	if (result->memory == MEMORY_PEERMEM && fault->err == EFAULT) {
		if (dev->software)
			why = "Soft-RoCE does not use peer-memory clients";
		return fmt("the kernel cannot pin device memory, and no peer-memory client claimed "
			   "the address%s%s",
			   why ? ": " : "", why ? why : "");
	}
	if (fault->step == STEP_REGISTER && fault->unsupported && fault->err)
		return fmt("%s cannot import a dma-buf",
			   known(dev->driver) ? dev->driver.text : dev->name);
	return why;
}

const char *failure_cause(const struct node *node, const struct result *result)
{
	if (fault_is_memlock(node, &result->fault))
		return fmt("this process may lock only %s (RLIMIT_MEMLOCK)",
			   size_text(node->process.memlock_bytes.num));
	if (fault_is_handover(node, &result->fault))
		return "kexec handover (KHO) has marked some memory so that its pages cannot be "
		       "pinned";
	if (result_refused(result))
		return refusal_cause(result);
	switch (result->fault.cuda_result) {
	case CUDA_OUT_OF_MEMORY:
		return "the GPU's memory is full";
	case CUDA_DEVICE_UNAVAILABLE:
		return "the GPU is in exclusive compute mode, and another process is using it";
	case CUDA_NOT_READY:
		return "the GPU is not ready; on an NVSwitch node, check that nvidia-fabricmanager "
		       "is running";
	case CUDA_DRIVER_MISMATCH:
		return "libcuda and the kernel module have different versions";
	default:
		return NULL;
	}
}

const char *failure_reason(const struct node *node, const struct result *result)
{
	const struct dma_evidence *dma = &result->fault.dma;
	const char *parts[] = { fault_text(&result->fault), failure_cause(node, result),
				dma->iommu.kind ? iommu_fault_text(&dma->iommu) : NULL,
				gpu_access_text(dma) };
	strings known_parts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			list_add(&known_parts, parts[i]);
	return strings_join(&known_parts, "; ");
}

void results_skip_unavailable(const results *list)
{
	list_each(result, list) {
		enum memory other = result->memory == MEMORY_PEERMEM ? MEMORY_DMABUF :
								       MEMORY_PEERMEM;

		if (result_refused(result) && results_route_passed(list, result->route, other) &&
		    (result->fault.unsupported || reg_method_used(result)->usable != ANSWER_YES))
			result->outcome = OUTCOME_SKIP;
	}
}
