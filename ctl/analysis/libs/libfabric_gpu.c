// SPDX-License-Identifier: GPL-2.0
#include "analysis/libs/libfabric_gpu.h"

bool libfabric_is_off(const struct setting *setting)
{
	return setting && text_has_word("0 no false off", text_lower(setting->value));
}

static bool is_on(const struct setting *setting)
{
	return setting && text_has_word("1 yes true on", text_lower(setting->value));
}

static struct method_rule support_rule(const struct library_plan *plan, const struct route *route)
{
	static const char *const kind_names[NR_GPU_VENDORS] = {
		[GPU_NVIDIA] = "cuda", [GPU_AMD] = "rocr", [GPU_INTEL] = "ze"
	};
	const struct setting *kinds = setting_find(&plan->settings, "FI_HMEM");
	const char *maker = gpu_maker(route->gpu)->name;

	if (is_on(plan_setting(plan, "FI_HMEM_DISABLE_P2P")))
		return (struct method_rule){ { "GPUDirect is switched off",
					       plan_setting(plan, "FI_HMEM_DISABLE_P2P") } };
	if (kinds &&
	    !text_has(text_lower(kinds->value),
		      kind_names[route->gpu->vendor] ? kind_names[route->gpu->vendor] : maker))
		return (struct method_rule){ { "this GPU's kind of memory is left out", kinds } };
	if (plan_lacks_part(plan, maker))
		return (struct method_rule){ { fmt("%s was built without support for %s's GPUs",
						   plan->installed->path.text, maker) },
					     "Use a libfabric that was built with it." };
	for (const struct library_part *part = plan->library->parts; part->name; part++)
		if (text_is(part->name, maker) &&
		    strings_have(&plan->installed->unloadable_parts, maker))
			return (struct method_rule){ { fmt("libfabric opens %s by that name, and "
							   "the loader does not find it",
							   part->text) },
						     fmt("Put %s on the library path. Python "
							 "wheels and runtime images have it only "
							 "with a version after that name; a link "
							 "to that file will do.",
							 part->text) };
	return (struct method_rule){ 0 };
}

static struct method_rule switched_off(const struct library_plan *plan, const char *name)
{
	const struct setting *setting = plan_setting(plan, name);

	return (struct method_rule){ { libfabric_is_off(setting) ? "dma-buf is switched off" : NULL,
				       setting } };
}

/* Whether libfabric exports a dma-buf when it is given an address. */
static struct method_rule export_rule(const struct library_plan *plan, const struct route *route)
{
	const char *provider = libfabric_provider(route->port);
	bool amd = route->gpu->vendor == GPU_AMD;
	const char *since = text_is(provider, "efa")	     ? "2.5" :
			    amd				     ? "1.22" :
			    route->gpu->vendor == GPU_NVIDIA ? "1.20" :
							       "1.0";
	const char *name = amd ? "FI_HMEM_ROCR_USE_DMABUF" : "FI_HMEM_CUDA_USE_DMABUF";

	if (!plan_since(plan, since))
		return (struct method_rule){ { fmt("the provider %s of %s does not make a dma-buf "
						   "of a program's GPU memory",
						   provider, plan_name(plan)) },
					     fmt("Upgrade to libfabric %s or later.", since) };
	if (text_is(provider, "verbs") &&
	    libfabric_is_off(plan_setting(plan, "FI_VERBS_USE_DMABUF")))
		return switched_off(plan, "FI_VERBS_USE_DMABUF");
	if (route->gpu->vendor != GPU_INTEL && libfabric_is_off(plan_setting(plan, name)))
		return switched_off(plan, name);
	if (amd && !plan_since(plan, "2.5") && !is_on(plan_setting(plan, name)))
		return (struct method_rule){ { "before 2.5, libfabric uses dma-buf for ROCm only "
					       "if it is switched on" },
					     .assignment = fmt("%s=1", name) };
	return amd ? rocm_kernel_rule(plan, true) : (struct method_rule){ 0 };
}

struct method_choice libfabric_choose_method(const struct library_plan *plan,
					     const struct route *route)
{
	struct method_rule neither = support_rule(plan, route);

	if (neither.refused.why)
		return (struct method_choice){
			neither, neither,
			.may_be_intended = !neither.refused.setting &&
					   !rdma_dev_is(route->port->dev, NIC_NEEDS_LIBFABRIC)
		};
	return (struct method_choice){ .dmabuf = export_rule(plan, route),
				       .dmabuf_off = "FI_HMEM_ROCR_USE_DMABUF=0",
				       .fails = true };
}

struct method_choice libfabric_choose_method_for_plugin(const struct library_plan *plan,
							const struct route *route)
{
	const struct setting *off = plan_setting(plan, "OFI_NCCL_DISABLE_DMABUF");
	struct method_rule neither = support_rule(plan, route);
	struct method_choice choice = { neither, neither, "OFI_NCCL_DISABLE_DMABUF=1" };

	if (neither.refused.why)
		return choice;
	if (is_on(off))
		choice.dmabuf.refused = (struct basis){ "dma-buf is switched off", off };
	else if (!plan_since(plan, "1.20"))
		choice.dmabuf =
			(struct method_rule){ { fmt("%s takes no dma-buf", plan_name(plan)) },
					      "Upgrade to libfabric 1.20 or later." };
	return choice;
}
