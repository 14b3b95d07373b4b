// SPDX-License-Identifier: GPL-2.0
/* What the kernel log says happened, and what the counters did while they were watched. */
#include "rules/rule.h"

/* A lossy fabric retransmits now and then, and a healthy Gen5 link corrects the odd error. */
#define RETRANSMITS_PER_S 10
#define CORRECTED_PER_S 1

static struct finding *report_log(struct inquiry *q, enum log_kind kind, enum severity severity)
{
	list_each(line, &q->node->host.log[kind])
		finding_evidence(report(q, severity, NULL), "%s", line);
	return q->node->host.log[kind].len ? q->found[severity] : NULL;
}

/* The log has no end, so an old line must not keep a mended node in alarm: these only inform. */
static void check_nic_log(struct inquiry *q)
{
	bool spark = false;

	list_each(gpu, &q->node->gpus)
		spark |= gpu_is_gb10(gpu);
	if (!spark)
		report_log(q, LOG_NIC_POWER, SEV_INFO);
	report_log(q, LOG_NIC_HEAT, SEV_INFO);
	report_log(q, LOG_NIC_FIRMWARE, SEV_INFO);
	if (q->found[SEV_INFO])
		q->found[SEV_INFO]->advice = "Check the card's power and cooling, and measure it "
					     "with gdrctl test --bandwidth.";
}

static void check_job_log(struct inquiry *q)
{
	report_log(q, LOG_PEERMEM_CONTEXT, SEV_INFO);
	report_log(q, LOG_NCCL_CRASH, SEV_INFO);
}

static struct finding *report_rise(struct inquiry *q, enum counter counter, double per_s,
				   enum severity severity, const char *what)
{
	const struct watch *watch = q->evidence->watch;
	struct finding *f = NULL;

	if (!watch)
		return NULL;
	list_each(counters, &watch->ports) {
		struct fact rise = counters->values[counter];

		if (!fact_above(rise, (int64_t)(per_s * watch->seconds)))
			continue;
		f = report(q,
			   port_serves_jobs(q, counters->port) ||
					   port_near_gpu(q->routes, counters->port) ?
				   severity :
				   SEV_INFO,
			   counters->port->name);
		finding_evidence(f, "%s: %lld %s in %.0f s", counters->port->name,
				 (long long)rise.num, what, watch->seconds);
	}
	return f;
}

static void advise(struct inquiry *q, const char *advice)
{
	for (int severity = SEV_INFO; severity <= SEV_FAIL; severity++)
		if (q->found[severity])
			q->found[severity]->advice = advice;
}

static void check_link_errors(struct inquiry *q)
{
	report_rise(q, COUNTER_FLAPS, 0, SEV_WARN, "link downs and recoveries");
	report_rise(q, COUNTER_LINK_ERRORS, 0, SEV_WARN, "symbol and receive errors");
	advise(q, "Reseat, clean or swap the cable and its modules.");
}

static void check_retransmits(struct inquiry *q)
{
	report_rise(q, COUNTER_RETRANSMITS, RETRANSMITS_PER_S, SEV_WARN,
		    "sequence errors and time-outs");
	advise(q, "Packets are being dropped. Make the job's traffic class, the NIC's PFC and ECN, "
		  "and the switch agree; the switch was not seen.");
}

static void check_congestion(struct inquiry *q)
{
	report_rise(q, COUNTER_PAUSES, 0, SEV_INFO, "pause frames");
	report_rise(q, COUNTER_CONGESTION, 0, SEV_INFO, "congestion notices");
}

static void check_pcie_errors(struct inquiry *q)
{
	report_rise(q, COUNTER_PCIE_CORRECTED, CORRECTED_PER_S, SEV_WARN,
		    "corrected PCIe errors on its path");
	report_rise(q, COUNTER_PCIE_UNCORRECTED, 0, SEV_WARN,
		    "uncorrected PCIe errors on its path");
	advise(q, "The kernel log names the function (dmesg | grep AER). Reseat that card or its "
		  "riser.");
}

const struct rule history_rules[] = {
	{
		.id = "port.kernel-log",
		.summary = "a NIC has complained of power, heat or its firmware since boot",
		.check = check_nic_log,
		.method = "Lines of the kernel log, where it is readable. DGX Spark's line about "
			  "slot power is normal and left out.",
		.ignorable = "When the line is old and the rate is right.",
	},
	{
		.id = "peermem.kernel-log",
		.summary = "peermem or NCCL has met an error since boot",
		.scope = SCOPE_PROCESS,
		.check = check_job_log,
		.method = "Lines of the kernel log about an invalid peermem context or a crash in "
			  "libnccl.",
		.ignorable = "When the job that caused it is known.",
	},
	{
		.id = "port.errors",
		.summary = "a link is flapping or corrupting packets",
		.bearing = BEARS_RDMA,
		.check = check_link_errors,
		.method = "Its counters rose during status --watch. Their totals are never judged.",
		.ignorable = "When someone was moving the cable.",
	},
	{
		.id = "roce.retransmits",
		.summary = "a port is retransmitting",
		.scope = SCOPE_FABRIC,
		.bearing = BEARS_RDMA,
		.check = check_retransmits,
		.method = "Its sequence-error and time-out counters rose by more than 10 a second "
			  "during status --watch.",
		.ignorable = "When a peer was being restarted.",
	},
	{
		.id = "roce.congestion",
		.summary = "flow control is slowing a port down",
		.scope = SCOPE_FABRIC,
		.check = check_congestion,
		.method = "Pause frames or congestion notices were counted during status --watch.",
		.ignorable = "When several senders share one receiver; that is what they are for.",
	},
	{
		.id = "pcie.errors",
		.summary = "a PCIe link on a port's path is making errors",
		.bearing = BEARS_RDMA,
		.check = check_pcie_errors,
		.method = "The AER counters of the NIC, its GPUs and their bridges rose during "
			  "status --watch: any uncorrected error, or more than one corrected a "
			  "second.",
		.ignorable = "When a device was being reset.",
	},
	{ 0 },
};
