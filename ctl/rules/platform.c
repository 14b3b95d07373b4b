// SPDX-License-Identifier: GPL-2.0
/* Relaxed ordering, BAR1 and other platform settings that affect transfers. */

#include "analysis/libs/nccl_syntax.h"
#include "model/libs/library.h"
#include "rules/fix.h"
#include "rules/libs/setting.h"
#include "rules/rule.h"

#define SMALL_BAR1_BYTES GIB
#define USUAL_READ_REQUEST 4096

static void check_ordering_setting(struct rule_context *ctx, const struct library *library)
{
	setting_list settings = library_settings(library, ctx->node);
	const struct setting *setting = library->strict_ordering ?
						library->strict_ordering(&settings) :
						NULL;
	struct finding *f;

	/* A line that is written wrongly has a finding of its own. */
	if (!setting || nccl_line_mistake(ctx->node, setting))
		return;
	f = report_setting(ctx, SEV_WARN, NULL, setting);
	finding_evidence(f, "%s", setting_text(setting));
	fix_remove_setting(ctx, f, setting);
}

static void check_ordering(struct rule_context *ctx)
{
	struct finding *f;

	list_each(port, &ctx->node->ports) {
		const struct pci_dev *nic = rdma_position(port->dev);

		if (!nic || !port_serves_jobs(ctx, port))
			continue;
		for_each_library(library)
			check_ordering_setting(ctx, library);
		if (fact_is(nic->config.relaxed_ordering, 0) && !node_is_guest(ctx->node) &&
		    !pci_is_emulated(nic)) {
			f = report(ctx, SEV_WARN, nic->bdf);
			f->scope = SCOPE_NODE;
			finding_evidence(
				f, "relaxed ordering is off in the Device Control register of %s",
				nic->bdf);
			f->caveat = "Allow relaxed ordering in the firmware's set-up, which lasts. "
				    "The kernel clears the bit on CPUs that mishandle it; do not "
				    "force it there, nor for all of the NIC's traffic.";
		}
	}
}

static void check_read_request(struct rule_context *ctx)
{
	list_each(port, &ctx->node->ports) {
		const struct pci_dev *nic = rdma_position(port->dev);

		if (nic && !pci_is_emulated(nic) && known(nic->config.read_request_bytes) &&
		    nic->config.read_request_bytes.num < USUAL_READ_REQUEST / 8 &&
		    port_serves_jobs(ctx, port))
			finding_evidence(report(ctx, SEV_INFO, nic->bdf),
					 "%s asks for at most %d bytes at a time; vendors use up "
					 "to %d",
					 nic->bdf, (int)nic->config.read_request_bytes.num,
					 USUAL_READ_REQUEST);
	}
}

static void check_bar1(struct rule_context *ctx)
{
	list_each(route, ctx->routes) {
		const struct gpu *gpu = route->gpu;
		struct finding *f;

		if (!route_in_use(route) || route->coherent || !gpu_maker_is_known(gpu) ||
		    fact_above(gpu->bar1_bytes, SMALL_BAR1_BYTES - 1))
			continue;
		if (unread(gpu->bar1_bytes)) {
			report_unread(ctx, gpu->pci->bdf, "a GPU's BARs", gpu->bar1_bytes);
			continue;
		}
		f = report(ctx, absent(gpu->bar1_bytes) ? SEV_FAIL : SEV_WARN, gpu->pci->bdf);
		if (absent(gpu->bar1_bytes))
			finding_evidence(f, "the firmware gave BAR1 of %s no address",
					 gpu->pci->label);
		else
			finding_evidence(f,
					 "BAR1 of %s is %s; all registered memory together must "
					 "fit in somewhat less",
					 gpu->pci->label, size_text(gpu->bar1_bytes.num));
		f->advice = "Enable Above 4G Decoding and Resizable BAR in the firmware's set-up, "
			    "where the card allows it. Otherwise register less at a time. The "
			    "memlock limit is not the cause.";
	}
}

static void check_allocator(struct rule_context *ctx)
{
	static const char *const names[] = { "PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF" };

	for (size_t i = 0; ctx->node->gpus.len && i < ARRAY_SIZE(names); i++) {
		const char *value = process_getenv(&ctx->node->process, names[i]);
		struct finding *f;

		if (!text_has(value, "expandable_segments:True"))
			continue;
		f = report(ctx, SEV_WARN, names[i]);
		finding_evidence(f, "%s=%s; the node itself is not at fault", names[i], value);
		f->advice = "Take expandable_segments out of it, at some cost in fragmentation, or "
			    "use a transport that exports whole ranges.";
	}
}

static void check_handover(struct rule_context *ctx)
{
	const struct host *host = &ctx->node->host;
	bool failed = false;
	struct finding *f;

	if (!ctx->node->rdma.len || !node_marked_by_handover(ctx->node) ||
	    text_has(host->cmdline.text, "kho=off"))
		return;
	list_each(result, ctx->results)
		failed |= fault_is_handover(ctx->node, &result->fault);
	f = report(ctx, failed ? SEV_FAIL : SEV_WARN, NULL);
	finding_evidence(f,
			 "CmaTotal is 0, yet CmaFree is %s: kexec handover has marked that memory, "
			 "where pages cannot be pinned",
			 size_text(MIN(host->cma_free_kib.num, INT64_MAX / KIB) * KIB));
	fix_kernel_parameter(f, ctx->node, "kho=off");
	f->caveat = "It takes a reboot, then lasts, and gives up only kexec handover. The memlock "
		    "limit is not the cause.";
}

static void check_governor(struct rule_context *ctx)
{
	struct fact governor = ctx->node->host.governor;
	struct finding *f;

	if (!known(governor) || text_is(governor.text, "performance") || !ctx->node->rdma.len ||
	    node_software_only(ctx->node))
		return;
	f = report(ctx, SEV_INFO, NULL);
	finding_evidence(f, "the governor of CPU 0 is %s", governor.text);
	f->advice = "For the lowest latency, at a cost in power, until the next reboot:";
	finding_command(f, "cpupower frequency-set -g performance");
}

const struct rule platform_rules[] = {
	{
		.id = "pcie.strict-ordering",
		.summary = "relaxed ordering is off, which can more than halve the bandwidth",
		.scope = SCOPE_PROCESS,
		.affects = AFFECTS_RDMA,
		.check = check_ordering,
		.method = "NCCL's and UCX's settings, and the NIC's Device Control register.",
		.ignorable = "When the CPU needs strict ordering, or the measured rate is enough.",
	},
	{
		.id = "pcie.read-request",
		.summary = "a NIC's Max Read Request Size is small",
		.check = check_read_request,
		.method = "The NIC's Device Control register allows under 512 bytes.",
		.ignorable = "Always; it is a hint.",
	},
	{
		.id = "gpu.bar1",
		.summary = "a GPU's BAR1 limits how much of its memory can be registered",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_bar1,
		.method = "The GPU's window for peers, in its sysfs resource file, is under 1 GiB "
			  "or has no address.",
		.ignorable = "When jobs register less than that, as NCCL's own buffers are.",
	},
	{
		.id = "gpu.vmm-allocator",
		.summary = "PyTorch's expandable segments may not register for RDMA",
		.scope = SCOPE_PROCESS,
		.check = check_allocator,
		.method = "The judged process's environment asks for the virtual-memory allocator.",
		.ignorable = "When the job registers no tensors itself, as with plain NCCL.",
	},
	{
		.id = "memlock.kexec-handover",
		.summary = "registration can fail with ENOMEM although limits are fine",
		.affects = AFFECTS_RDMA,
		.check = check_handover,
		.method = "/proc/meminfo shows free CMA pages without a CMA area, and kho=off is "
			  "not on the command line.",
		.ignorable = "When memory is never short.",
	},
	{
		.id = "verbs.cpu-governor",
		.summary = "the CPU governor saves power, which adds latency",
		.check = check_governor,
		.method = "scaling_governor of the first CPU is not performance.",
		.ignorable = "Always; it is a hint.",
	},
	{ 0 },
};
