// SPDX-License-Identifier: GPL-2.0
/* Failed transfers that no other rule accounts for. */
#include "analysis/dma.h"
#include "analysis/peer_path.h"
#include "rules/rule.h"

static bool explained_elsewhere(const struct rule_context *ctx, const struct result *result)
{
	const struct route *route = result->route;

	if (fault_is_memlock(ctx->node, &result->fault) ||
	    fault_is_handover(ctx->node, &result->fault))
		return !ctx->evidence->rxe;
	if (dma_cause_of(ctx->results, result) || (route && result_refused(result)))
		return true;
	return incomplete_without_cause(ctx->results, result) && route_in_use(route) &&
	       (redirecting_bridges(route, rdma_position(route->port->dev)).len ||
		(iommu_in_the_way(ctx->node, route) &&
		 !results_blame_iommu(ctx->results, route->port->dev)));
}

static void advise(struct finding *f, const struct fault *fault, bool has_cause)
{
	if (has_cause && !f->advice) {
		f->advice = "Remove that cause, and run it again.";
	} else if (!has_cause) {
		if (fault->step == STEP_COMPARE)
			f->advice = "Take the node out of service, and look for PCIe, IOMMU and "
				    "memory errors in the kernel log:";
		else if (fault->dma.iommu.kind)
			f->advice = "gdrctl does not know the cause of this IOMMU fault. The "
				    "kernel log has the whole message:";
		else
			f->advice =
				"No cause could be checked from here. The kernel log may have one:";
		finding_command(f, "dmesg | grep -iE "
				   "'AER|DMAR|IO_PAGE_FAULT|smmu|Xid|mlx|infiniband'");
		if (fault->dma.log_err)
			f->caveat =
				fmt("gdrctl could not read that log (%s). As root on the host, it "
				    "catches the IOMMU's faults there and names their cause.",
				    strerror(fault->dma.log_err));
	}
}

static void report_failures(struct rule_context *ctx, bool wrong_data)
{
	bool node_at_fault = false;

	list_each(result, ctx->results) {
		struct finding *f;
		bool far;

		if (result->outcome != OUTCOME_FAIL || explained_elsewhere(ctx, result) ||
		    (result->fault.step == STEP_COMPARE) != wrong_data)
			continue;
		f = report(ctx, SEV_FAIL, result->port->name);
		if (result->route)
			finding_subject(f, result->route->gpu->pci->bdf);
		else
			f->affects = AFFECTS_RDMA;
		far = route_is_far_request(result->route) && fault_in_transfer(&result->fault) &&
		      !results_host_failed(ctx->results, result->port);
		node_at_fault |= !far && !fault_is_caused_by_job(ctx->node, &result->fault);
		f->scope = node_at_fault ? SCOPE_NODE : SCOPE_PROCESS;
		finding_evidence(f, "%s, %s memory: %s", result_path_name(result),
				 memory_name(result->memory), result->reason);
		if (!far)
			advise(f, &result->fault, failure_cause(ctx->node, result));
		else if (!f->advice)
			f->advice = "This pair's traffic crosses the CPU, and not every host "
				    "bridge carries that. Use a NIC under the GPU's own switch; "
				    "gdrctl topo shows which.";
	}
}

static void report_run(struct rule_context *ctx, bool wrong_data)
{
	const struct result *result = failed_run_as_result(ctx);
	const struct run *run = ctx->evidence->run;
	struct finding *f;

	if (!result || (run->fault.step == STEP_COMPARE) != wrong_data ||
	    (result->port && dma_cause_of(ctx->results, result)))
		return;
	f = report(ctx, SEV_FAIL, result->port ? result->port->name : NULL);
	/* Between two hosts, the fault may be in either host or in the fabric. */
	f->scope = run->fault.step < STEP_CONNECT ? SCOPE_PROCESS :
		   run->loopback		  ? SCOPE_NODE :
						    SCOPE_FABRIC;
	finding_evidence(f, "%s",
			 result->port ? failure_reason(ctx->node, result) :
					fault_text(&run->fault));
	if (run->fault.step == STEP_ALLOCATE && !run->fault.cuda_result)
		return;
	f->advice = run->loopback ? "This goes further in finding the cause:" :
				    "To see whether each host works on its own, run this on both:";
	finding_command(f, "gdrctl test");
}

static void check_slow(struct rule_context *ctx)
{
	list_each(judgement, &ctx->evidence->judgements) {
		struct finding *f;

		if (!judgement->slow)
			continue;
		f = report(ctx, SEV_WARN, judgement->subject);
		if (!judgement->on_gpu)
			f->affects = AFFECTS_RDMA;
		if (ctx->evidence->run && !ctx->evidence->run->loopback)
			f->scope = SCOPE_FABRIC;
		finding_evidence(f, "%s: %.1f Gb/s, where %s allows %.4g", judgement->subject,
				 judgement->gbps, judgement->ceiling.limit,
				 (double)judgement->ceiling.mbps / 1000);
		f->advice = "If only GPU memory is slow, look at ACS and the distance in gdrctl "
			    "topo. If only runs between hosts are, see whether gdrctl bw -q 4 does "
			    "better, and look at the switch.";
	}
}

static void check_emulated(struct rule_context *ctx)
{
	list_each(result, ctx->results) {
		struct finding *f;

		if (result->outcome == OUTCOME_SKIP || !result_emulated_parts(result))
			continue;
		f = report(ctx, SEV_INFO, NULL);
		finding_evidence(f, "%s: an emulated %s", result_path_name(result),
				 result_emulated_parts(result));
	}
}

static void check_failed(struct rule_context *ctx)
{
	report_failures(ctx, false);
	report_run(ctx, false);
}

static void check_corrupt(struct rule_context *ctx)
{
	report_failures(ctx, true);
	report_run(ctx, true);
}

const struct rule xfer_rules[] = {
	{
		.id = "xfer.failed",
		.summary = "a transfer did not complete",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_failed,
		.method = "A step of a real transfer gave an error or ran out of time, and no "
			  "other finding accounts for it.",
		.ignorable = "Never, unless another job took the device meanwhile.",
	},
	{
		.id = "xfer.corrupt",
		.summary = "a transfer completed with the wrong data",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_corrupt,
		.method = "A byte of the poisoned destination differed from the pattern that was "
			  "sent.",
		.ignorable = "Never.",
	},
	{
		.id = "xfer.slow",
		.summary = "a path is slower than its port and PCIe links allow",
		.affects = AFFECTS_GPUDIRECT,
		.check = check_slow,
		.method = "A warmed-up run of large messages, for a second or more on an idle "
			  "port, reached under 85% of the lowest of the port's and the PCIe links' "
			  "rates.",
		.ignorable = "When the path is known to be slower, as between sockets.",
	},
	{
		.id = "xfer.emulated",
		.summary = "the devices are emulated, so this proves nothing about real hardware",
		.check = check_emulated,
		.method = "A transfer's NIC or GPU has one of QEMU's own PCI vendor ids.",
		.ignorable = "When the drivers are what is being tested.",
	},
	{ 0 },
};
