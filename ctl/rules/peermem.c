// SPDX-License-Identifier: GPL-2.0
/* `gdrctl peermem why`: a finding for the one reason why a client's module is not loaded. */
#include "analysis/modules/loading.h"
#include "rules/fix_loading.h"
#include "rules/rule.h"

/*
 * A missing nvidia-peermem is a failure only if a GPU has no other registration method. Also adds
 * evidence to @forecast, and clears @fixable if none of the NVIDIA GPUs can use the module.
 */
static enum severity peermem_severity(const struct rule_context *ctx,
				      struct load_forecast *forecast, bool *fixable)
{
	enum severity severity = SEV_INFO;
	size_t nr_nvidia = 0, nr_incapable = 0, nr_dmabuf = 0, nr_driverless = 0;

	list_each(route, ctx->routes) {
		if (!gpu_uses_peer_module(route->gpu, "nvidia_peermem"))
			continue;
		nr_nvidia++;
		if (!route_uses_peer_module(route, "nvidia_peermem")) {
			if (!nr_incapable++)
				list_add(&forecast->evidence,
					 fmt("%s does not use nvidia-peermem: %s",
					     route->port->dev->name, route->peermem.why));
			continue;
		}
		nr_driverless += route->gpu_state == GPU_NO_DRIVER;
		if (route->gpu_state == GPU_INCAPABLE && !nr_incapable++)
			list_add(&forecast->evidence, route->peermem.why);
		if (!route_in_use(route) || route->peermem.usable == ANSWER_YES)
			continue;
		nr_dmabuf += route->dmabuf.usable == ANSWER_YES;
		if (route->dmabuf.usable != ANSWER_YES)
			severity = MAX(severity,
				       route->dmabuf.usable == ANSWER_NO ? SEV_FAIL : SEV_UNKNOWN);
	}
	if (!nr_nvidia)
		list_add(&forecast->evidence,
			 "this node has no NVIDIA GPU, so it does not need nvidia-peermem");
	else if (nr_dmabuf && severity == SEV_INFO)
		list_add(&forecast->evidence,
			 "dma-buf works here and makes peermem unnecessary, except for programs "
			 "that pass GPU memory to ibv_reg_mr");
	/* Whether dma-buf works is unknown until the GPUs have a driver. */
	if (nr_nvidia && nr_driverless == nr_nvidia) {
		list_add(&forecast->evidence,
			 "no GPU is bound to its driver; fix that first (see gdrctl status)");
		severity = SEV_UNKNOWN;
	}
	*fixable = !nr_nvidia || nr_incapable < nr_nvidia;
	return severity;
}

/* The rules are worded for nvidia-peermem, which most users ask about. */
static const char *with_name(const char *summary, const char *name)
{
	const char *at = strstr(summary, "nvidia-peermem");

	return at ? fmt("%.*s%s%s", (int)(at - summary), summary, name,
			at + strlen("nvidia-peermem")) :
		    summary;
}

static void check_cause(struct rule_context *ctx)
{
	const char *named = ctx->evidence->peer_module, *name = named ? named : "nvidia-peermem";
	struct load_forecast forecast = load_predict(ctx->node, &ctx->node->installed,
						     module_name_of(name));
	enum severity severity;
	bool fixable = true;
	struct finding *f;

	if (!text_is(strchr(ctx->rule->id, '.') + 1, load_cause_name(forecast.cause)))
		return;
	severity = named ? SEV_FAIL : peermem_severity(ctx, &forecast, &fixable);
	f = report(ctx, forecast.cause == LOAD_UNKNOWN && fixable ? SEV_UNKNOWN : severity,
		   forecast.module);
	if (forecast.cause == LOAD_POSSIBLE && forecast.unsure)
		f->summary = "nvidia-peermem is not loaded, and some possible causes could not be "
			     "checked";
	f->summary = with_name(f->summary, name);
	if (fixable)
		fix_load(f, ctx->node, &forecast);
	else
		explain_load(f, &forecast);
}

#define CAUSE(name, what, how)                                                          \
	{                                                                               \
		.id = "peermem." name, .summary = what, .affects = AFFECTS_GPUDIRECT,   \
		.check = check_cause, .method = how,                                    \
		.ignorable = "When dma-buf works, and no program passes GPU memory to " \
			     "ibv_reg_mr.",                                             \
	}

const struct rule peermem_rules[] = {
	CAUSE("not-loaded", "nvidia-peermem is installed, but not loaded",
	      "The module is installed for this kernel, and gdrctl found no reason why it would "
	      "not load."),
	CAUSE("not-installed", "nvidia-peermem is not installed for this kernel",
	      "This kernel's modules.dep does not list the module."),
	CAUSE("no-api", "this RDMA core has no peer-memory API",
	      "ib_register_peer_memory_client is in neither /proc/kallsyms nor modules.symbols. Or "
	      "the module on disk has it, but the loaded one does not."),
	CAUSE("stub", "nvidia-peermem is a stub, built without the peer-memory API",
	      "The module file does not import ib_register_peer_memory_client."),
	CAUSE("symbol-version", "nvidia-peermem was built against another version of a module",
	      "A symbol's checksum in the module file differs from its checksum in the module that "
	      "exports it."),
	CAUSE("unknown-symbol", "nvidia-peermem needs a symbol that no installed module has",
	      "The module imports a symbol that is in neither modules.symbols nor the kernel's "
	      "Module.symvers."),
	CAUSE("other-kernel", "nvidia-peermem was built for another kernel",
	      "The module's vermagic, or its checksum of a kernel symbol, differs from this "
	      "kernel's."),
	CAUSE("driver-mismatch", "nvidia-peermem and the GPU driver have different versions",
	      "The module file's version differs from the loaded GPU driver's, or from the "
	      "installed driver's if none is loaded."),
	CAUSE("bad-parameter", "nvidia-peermem is configured with an invalid parameter value",
	      "An options line in modprobe.d, or the kernel command line, sets a parameter to a "
	      "value other than 0 or 1."),
	CAUSE("blacklisted", "the node is configured not to load nvidia-peermem",
	      "The module is blocked by a blacklist or install line in modprobe.d, a blacklist on "
	      "the kernel command line, or kernel.modules_disabled."),
	CAUSE("conflict", "the older nv_peer_mem is loaded, and conflicts with nvidia-peermem",
	      "nv_peer_mem is loaded. Both modules register a peer-memory client called nv_mem."),
	CAUSE("unsigned", "the kernel does not trust nvidia-peermem's signature",
	      "Module signatures are enforced. The module file is unsigned, or is signed with a "
	      "key that /proc/keys does not list."),
	CAUSE("unsupported", "SUSE's modprobe refuses nvidia-peermem as an unsupported module",
	      "modprobe.d has \"allow_unsupported_modules 0\", the kernel is SUSE Linux "
	      "Enterprise's, and the module file is not marked as supported."),
	CAUSE("init-failed", "nvidia-peermem failed to initialize",
	      "gdr.ko saw the module's init function fail, and the module file does not show why."),
	CAUSE("unknown", "nvidia-peermem is not loaded, for an unknown reason",
	      "This kernel's modules.dep could not be read, which is common in a container."),
	{ 0 },
};
