// SPDX-License-Identifier: GPL-2.0
#include "model/node.h"

#include <linux/capability.h>

static int compare_name(const void *name, const void *item)
{
	return strverscmp(name, (*(struct rdma_dev *const *)item)->name);
}

struct rdma_dev *node_rdma(const struct node *node, const char *name)
{
	struct rdma_dev **found;

	if (!node->rdma.len)
		return NULL;
	found = bsearch(name, node->rdma.at, node->rdma.len, sizeof(void *), compare_name);
	return found ? *found : NULL;
}

const struct kmodule *node_module(const struct node *node, const char *name)
{
	list_each(module, &node->kernel.modules)
		if (text_is(module->name, name))
			return module;
	return NULL;
}

bool node_has_verbs(const struct node *node)
{
	return known(node->libraries.verbs) && !node->libraries.verbs_error;
}

const char *node_default_kernel(const struct node *node)
{
	if (known(node->next_boot) || !node->kernels.len)
		return node->next_boot.text;
	return node->kernels.at[node->kernels.len - 1]->release;
}

const char *process_getenv(const struct process *process, const char *name)
{
	list_each(entry, &process->environ)
		if (text_starts(entry, name) && entry[strlen(name)] == '=')
			return entry + strlen(name) + 1;
	return NULL;
}

struct fact process_memlock_bytes(const struct process *process)
{
	if (fact_is(process->memlock_bytes, MEMLOCK_UNLIMITED) || process->user_namespace)
		return process->memlock_bytes;
	if (!known(process->cap_effective))
		return process->cap_effective;
	if (fact_has(process->cap_effective, 1 << CAP_IPC_LOCK))
		return fact_num(MEMLOCK_UNLIMITED);
	return process->memlock_bytes;
}

const char *gpu_vendor_name(enum gpu_vendor vendor)
{
	static const char *const names[] = { "NVIDIA", "AMD", "other" };

	return names[vendor];
}
