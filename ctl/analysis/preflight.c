// SPDX-License-Identifier: GPL-2.0
#include "analysis/preflight.h"

#include "analysis/loading.h"
#include "analysis/origin.h"
#include "model/gds.h"

static bool option_needed(const struct node *node, const routes *gpus, const char *option)
{
	bool amd = false, dmabuf = false;

	list_each(route, gpus) {
		amd |= route->gpu->vendor == GPU_AMD;
		dmabuf |= route->dmabuf.usable == ANSWER_YES;
	}
	if (text_is(option, "INFINIBAND") || text_is(option, "INFINIBAND_USER_ACCESS"))
		return node->rdma.len && !node->kernel.core_is_ofed;
	if (text_is(option, "DMA_SHARED_BUFFER"))
		return dmabuf;
	if (text_is(option, "PCI_P2PDMA") && gds_asks_p2pdma(&node->storage))
		return true;
	return amd && (text_is(option, "PCI_P2PDMA") || text_is(option, "HSA_AMD_P2P"));
}

static void compare_options(const struct node *node, const routes *gpus,
			    struct preflight *preflight)
{
	if (!known(preflight->kernel->config))
		return;
	list_each(option, &node->installed.options) {
		if (text_is(option, "MODULE_SIG_FORCE") ||
		    strings_have(&preflight->kernel->options, option))
			continue;
		if (option_needed(node, gpus, option))
			list_add(&preflight->options_gone, option);
		else
			list_add(&preflight->options_missed, option);
	}
}

/* These are compiled against one RDMA stack, so a new one needs new builds of them. */
static bool links_to_rdma(const struct module_file *file)
{
	return file->imports_peer_api || strings_have(&file->needs, "ib_core") ||
	       text_ends(file->name, "peermem") || text_is(file->name, "gdr");
}

static bool only_lacks_driver(const struct module_fate *fate, const struct module_fate *driver)
{
	if (!driver->needs_build || fate->forecast.cause != LOAD_UNKNOWN_SYMBOL)
		return false;
	list_each(unmet, &fate->forecast.file->unmet)
		if (!text_starts(unmet->symbol, "nv"))
			return false;
	return true;
}

static void judge(const struct preflight *preflight, struct module_fate *fate,
		  const struct module_fate *driver)
{
	const struct module_file *now = fate->now, *then = fate->forecast.file;
	enum load_cause cause = fate->forecast.cause;
	bool replaced = module_is_out_of_tree(now) && then && known(then->path) &&
			!module_is_out_of_tree(then);

	fate->needs_build = cause > LOAD_POSSIBLE && cause != LOAD_BLACKLISTED &&
			    cause != LOAD_BAD_PARAMETER;
	if (preflight->loses_ofed &&
	    (module_is_out_of_tree(now) || text_is(now->name, "ib_core")) &&
	    !now->exports_storage_hooks &&
	    (module_is_rdma_stack(now->name) || links_to_rdma(now))) {
		fate->needs_build = true;
		fate->rule = "module.inbox-rdma";
	} else if (cause == LOAD_NOT_INSTALLED && preflight->options_gone.len &&
		   module_is_rdma_stack(now->name)) {
		fate->needs_build = false;
		fate->rule = "module.option-gone";
	} else if (driver && only_lacks_driver(fate, driver)) {
		fate->needs_build = false;
		fate->rule = driver->rule;
	} else if (cause == LOAD_NOT_INSTALLED) {
		fate->rule = "module.not-built";
	} else if (cause == LOAD_STUB || cause == LOAD_NO_API) {
		fate->rule = "peermem.will-be-lost";
	} else if (cause > LOAD_POSSIBLE) {
		fate->rule = "module.will-not-load";
	} else if (then && now->exports_storage_hooks &&
		   (known(then->contents) ? !then->exports_storage_hooks :
					    replaced || then->builtin)) {
		fate->needs_build = true;
		fate->rule = "module.unpatched";
	} else if (cause == LOAD_UNKNOWN || fate->forecast.unsure) {
		fate->rule = "module.unexamined";
	}
}

/* gdr.ko is loaded only when it is wanted. */
static bool is_in_use(const struct node *node, const struct module_file *file)
{
	return node_module(node, file->name) || (text_is(file->name, "gdr") && known(file->path));
}

struct preflight *preflight_foresee(const struct node *node, const routes *gpus,
				    const struct installed_kernel *kernel)
{
	const struct module_file *core = kernel_module(kernel, "ib_core");
	struct preflight *preflight = pool_new(struct preflight);
	const struct module_fate *driver = NULL;

	preflight->kernel = kernel;
	preflight->loses_ofed = core && !module_is_out_of_tree(core) &&
				node_module(node, "ib_core") &&
				(node->kernel.core_is_ofed ||
				 module_is_out_of_tree(kernel_module(&node->installed, "ib_core")));
	compare_options(node, gpus, preflight);
	list_each(file, &node->installed.modules) {
		struct module_fate *fate = pool_new(struct module_fate);

		if (!is_in_use(node, file))
			continue;
		fate->now = file;
		fate->forecast = load_foresee(node, kernel, file->name);
		judge(preflight, fate, driver);
		/* One that has no file now was loaded by other means, such as a driver container.
		 */
		if (absent(file->path) && !file->builtin &&
		    fate->forecast.cause == LOAD_NOT_INSTALLED &&

		    known(node->installed.index) && !dkms_package_of(node, file->name)) {
			fate->needs_build = false;
			fate->rule = "module.unexamined";
			list_add(&fate->forecast.evidence, "it has no file for the running kernel "
							   "either, so something else loads it");
		}
		if (text_is(file->name, "nvidia"))
			driver = fate;
		list_add(&preflight->fates, fate);
	}
	return preflight;
}
