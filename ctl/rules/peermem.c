// SPDX-License-Identifier: GPL-2.0
/* `gdrctl peermem why`: a finding for the one reason why nvidia-peermem is not loaded. */
#include "analysis/modules/loading.h"
#include "rules/fix_loading.h"
#include "rules/rule.h"

/*
 * A missing nvidia-peermem is a failure only if a GPU has no other registration method. Also adds
 * evidence to @forecast, and clears @fixable if none of the NVIDIA GPUs supports GPUDirect.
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
		list_add(&forecast->evidence, "this node has no NVIDIA GPU, so nothing needs it");
	else if (nr_dmabuf && severity == SEV_INFO)
		list_add(&forecast->evidence,
			 "dma-buf works here and makes peermem unnecessary, except for programs "
			 "that pass GPU memory to ibv_reg_mr");
	/* Whether dma-buf works is unknown until the GPUs have a driver. */
	if (nr_nvidia && nr_driverless == nr_nvidia) {
		list_add(&forecast->evidence,
			 "no GPU has its driver, which comes first; gdrctl status says why");
		severity = SEV_UNKNOWN;
	}
	*fixable = !nr_nvidia || nr_incapable < nr_nvidia;
	return severity;
}

static void check_cause(struct rule_context *ctx)
{
	struct load_forecast forecast = peermem_predict(ctx->node);
	enum severity severity;
	struct finding *f;
	bool fixable;

	if (!text_is(strchr(ctx->rule->id, '.') + 1, load_cause_name(forecast.cause)))
		return;
	severity = peermem_severity(ctx, &forecast, &fixable);
	f = report(ctx, forecast.cause == LOAD_UNKNOWN && fixable ? SEV_UNKNOWN : severity,
		   "nvidia_peermem");
	if (forecast.cause == LOAD_POSSIBLE && forecast.unsure)
		f->summary =
			"nvidia-peermem is not loaded, and not all that could stop it was examined";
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
	CAUSE("not-loaded", "nvidia-peermem is installed, and nothing has loaded it",
	      "Its file is listed for this kernel, and none of the other causes was found."),
	CAUSE("not-installed", "nvidia-peermem is not installed for this kernel",
	      "modules.dep lists no such file."),
	CAUSE("no-api", "this RDMA core has no peer-memory API",
	      "Neither /proc/kallsyms nor modules.symbols has ib_register_peer_memory_client, or "
	      "only a module on disk has it and the loaded one does not."),
	CAUSE("stub", "nvidia-peermem is a stub, built before the RDMA core had the API",
	      "Its file does not import ib_register_peer_memory_client."),
	CAUSE("symbol-version", "nvidia-peermem was built against another version of a module",
	      "A checksum in its file differs from the one in the exporting module's file."),
	CAUSE("unknown-symbol", "nvidia-peermem needs a symbol that no installed module has",
	      "Neither modules.symbols nor the kernel's Module.symvers lists one of its imports."),
	CAUSE("other-kernel", "nvidia-peermem was built for another kernel",
	      "Its vermagic, or its checksum of a kernel symbol, differs from this kernel's."),
	CAUSE("driver-mismatch", "nvidia-peermem and the GPU driver are of different versions",
	      "The version in its file is not that of the loaded, or else the installed, driver."),
	CAUSE("bad-parameter", "nvidia-peermem is given a parameter value that it refuses",
	      "An options line or the kernel's command line sets one to something but 0 or 1."),
	CAUSE("blacklisted", "the node is configured not to load nvidia-peermem",
	      "A blacklist or install line in modprobe.d, a blacklist on the kernel's command "
	      "line, or kernel.modules_disabled."),
	CAUSE("conflict", "the older nv_peer_mem holds nvidia-peermem's place",
	      "nv_peer_mem is loaded; both register a client called nv_mem."),
	CAUSE("unsigned", "the kernel does not trust nvidia-peermem's signature",
	      "Signatures are enforced, and its file has none, or one by a key that /proc/keys "
	      "does not list."),
	CAUSE("init-failed", "nvidia-peermem started to load and gave up",
	      "gdr.ko saw its init function fail, and its file could not be examined."),
	CAUSE("unknown", "why nvidia-peermem is not loaded could not be decided",
	      "This kernel's modules.dep could not be read, as in a container."),
	{ 0 },
};
