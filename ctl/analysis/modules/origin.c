// SPDX-License-Identifier: GPL-2.0
#include "analysis/modules/origin.h"

bool module_is_out_of_tree(const struct module_file *file)
{
	return file && known(file->path) &&
	       (text_has(file->path.text, "/updates/") || text_has(file->path.text, "/extra/") ||
		text_has(file->path.text, "/weak-updates/"));
}

bool module_is_rdma_stack(const char *name)
{
	return text_starts(name, "ib_") || text_starts(name, "mlx5_") || text_starts(name, "rdma_");
}

bool module_is_nvidia_driver(const char *name)
{
	return text_starts(name, "nvidia") && !text_is(name, "nvidia_fs");
}

static bool named_for(const struct dkms_package *package, const char *module)
{
	const char *name = module_name_of(package->name);

	if (module_is_nvidia_driver(module))
		return text_starts(name, "nvidia") && !text_starts(name, "nvidia_fs");
	if (module_is_rdma_stack(module))
		return text_is(name, "mlnx_ofed_kernel") || text_is(name, "mlnx_ofa_kernel");
	return text_is(name, module) || (text_is(module, "nvme") && text_is(name, "mlnx_nvme"));
}

/* Versions are listed in natural order, so the last is the newest. */
const struct dkms_package *dkms_package_of(const struct node *node, const char *module)
{
	const struct dkms_package *found = NULL;

	list_each(package, &node->policy.dkms)
		if (package->has_source &&
		    (strings_have(&package->modules, module) || named_for(package, module)))
			found = package;
	return found;
}
