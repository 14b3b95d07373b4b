// SPDX-License-Identifier: GPL-2.0
#include "analysis/modules/preflight.h"

#include "analysis/modules/loading.h"
#include "analysis/modules/origin.h"
#include "model/gds.h"

static bool option_needed(const struct node *node, const routes *gpus, const char *option)
{
	bool by_gpu = false, dmabuf = false;

	list_each(route, gpus) {
		by_gpu |= text_has_word(gpu_maker(route->gpu)->kernel_options, option);
		dmabuf |= route->dmabuf.usable == ANSWER_YES;
	}
	if (text_is(option, "INFINIBAND") || text_is(option, "INFINIBAND_USER_ACCESS"))
		return node->rdma.len && !node->kernel.core_is_ofed;
	if (text_is(option, "DMA_SHARED_BUFFER"))
		return dmabuf;
	if (text_is(option, "PCI_P2PDMA") && gds_p2pdma_enabled(&node->storage))
		return true;
	return by_gpu;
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

/* Such modules are compiled against one RDMA stack, and must be rebuilt for a new one. */
static bool links_to_rdma(const struct module_file *file)
{
	return file->imports_peer_api || strings_have(&file->needs, "ib_core") ||
	       text_ends(file->name, "peermem") || text_is(file->name, "gdr");
}

static bool only_lacks_driver(const struct module_forecast *entry,
			      const struct module_forecast *driver)
{
	if (!driver->needs_build || entry->forecast.cause != LOAD_UNKNOWN_SYMBOL)
		return false;
	list_each(unmet, &entry->forecast.file->unmet)
		if (!text_starts(unmet->symbol, "nv"))
			return false;
	return true;
}

static void judge_module(const struct preflight *preflight, struct module_forecast *entry,
			 const struct module_forecast *driver)
{
	const struct module_file *now = entry->now, *then = entry->forecast.file;
	enum load_cause cause = entry->forecast.cause;
	bool replaced = module_is_out_of_tree(now) && then && known(then->path) &&
			!module_is_out_of_tree(then);

	entry->needs_build = cause > LOAD_POSSIBLE && cause != LOAD_BLACKLISTED &&
			     cause != LOAD_BAD_PARAMETER;
	if (preflight->loses_ofed &&
	    (module_is_out_of_tree(now) || text_is(now->name, "ib_core")) &&
	    !now->exports_storage_hooks &&
	    (module_is_rdma_stack(now->name) || links_to_rdma(now))) {
		entry->needs_build = true;
		entry->rule = "module.inbox-rdma";
	} else if (cause == LOAD_NOT_INSTALLED && preflight->options_gone.len &&
		   module_is_rdma_stack(now->name)) {
		entry->needs_build = false;
		entry->rule = "module.option-gone";
	} else if (driver && only_lacks_driver(entry, driver)) {
		entry->needs_build = false;
		entry->rule = driver->rule;
	} else if (cause == LOAD_NOT_INSTALLED) {
		entry->rule = "module.not-built";
	} else if (cause == LOAD_STUB || cause == LOAD_NO_API) {
		entry->rule = "peermem.will-be-lost";
	} else if (cause > LOAD_POSSIBLE) {
		entry->rule = "module.will-not-load";
	} else if (then && now->exports_storage_hooks &&
		   (known(then->contents) ? !then->exports_storage_hooks :
					    replaced || then->builtin)) {
		entry->needs_build = true;
		entry->rule = "module.unpatched";
	} else if (cause == LOAD_UNKNOWN || entry->forecast.unsure) {
		entry->rule = "module.unexamined";
	}
}

/* gdr.ko is loaded on demand, so it counts as in use if it is installed. */
static bool is_in_use(const struct node *node, const struct module_file *file)
{
	return node_module(node, file->name) || (text_is(file->name, "gdr") && known(file->path));
}

struct preflight *preflight_predict(const struct node *node, const routes *gpus,
				    const struct installed_kernel *kernel)
{
	const struct module_file *core = kernel_module(kernel, "ib_core");
	struct preflight *preflight = pool_new(struct preflight);
	const struct module_forecast *driver = NULL;

	preflight->kernel = kernel;
	preflight->loses_ofed = core && !module_is_out_of_tree(core) &&
				node_module(node, "ib_core") &&
				(node->kernel.core_is_ofed ||
				 module_is_out_of_tree(kernel_module(&node->installed, "ib_core")));
	compare_options(node, gpus, preflight);
	list_each(file, &node->installed.modules) {
		struct module_forecast *entry = pool_new(struct module_forecast);

		if (!is_in_use(node, file))
			continue;
		entry->now = file;
		entry->forecast = load_predict(node, kernel, file->name);
		judge_module(preflight, entry, driver);
		/*
		 * A loaded module without a file came from elsewhere, such as a driver container.
		 */
		if (absent(file->path) && !file->builtin &&
		    entry->forecast.cause == LOAD_NOT_INSTALLED && known(node->installed.index) &&
		    !dkms_package_of(node, file->name)) {
			entry->needs_build = false;
			entry->rule = "module.unexamined";
			list_add(&entry->forecast.evidence,
				 "the running kernel has no file for this module either, so it is "
				 "loaded from elsewhere");
		}
		if (text_is(file->name, "nvidia"))
			driver = entry;
		list_add(&preflight->modules, entry);
	}
	return preflight;
}
