// SPDX-License-Identifier: GPL-2.0
/* The lines of NVSHMEM, and of DeepEP, which runs on it. */
#include "parse/log/programs.h"

static void take_version(struct log_record *record, const char *text)
{
	record_version(record, "NVSHMEM", text);
}

static void take_transport(struct log_record *record, const char *text)
{
	record->log->transport = "NVSHMEM over RDMA";
}

static const struct log_fact facts[] = {
	{ { "NVSHMEM v{}", "nvshmem_src_{}" }, take_version },
	{ { "Successfully initialized the transport: IB" }, take_transport },
	{ { NULL } },
};

static const struct job_signature signatures[] = {
	{
		.patterns = { "NULL value Unable to create ah" },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "NVSHMEM could not make an address handle for a peer",
		.causes = { CAUSE_NVSHMEM_ADDRESS, CAUSE_GID, CAUSE_RAILS },
	},
	{
		.patterns = { "neither nv_peer_mem, or nvidia_peermem detected" },
		.weight = LOG_WARNING,
		.finding = "job.registration",
		.meaning = "NVSHMEM found no way to register GPU memory, and skipped an RDMA "
			   "transport",
		.causes = { CAUSE_NO_METHOD },
	},
	{
		.patterns = { "cannot allocate buffer on the specified memory type" },
		.weight = LOG_WARNING,
		.finding = "job.registration",
		.meaning = "IBGDA skipped a NIC, because it could not put that NIC's queues in GPU "
			   "memory",
		.causes = { CAUSE_NO_PEERMEM },
		.only_suggests = true,
	},
	{
		.patterns = { "Unable to dlopen libmlx5" },
		.weight = LOG_WARNING,
		.finding = "job.no-device",
		.meaning = "NVSHMEM could not load libmlx5, which IBGDA needs",
		.fix = "IBGDA works only on NVIDIA's NICs. For those, install ibverbs-providers "
		       "where the job runs. For others, unset NVSHMEM_IB_ENABLE_IBGDA.",
	},
	{
		.patterns = { "is not enumerated as an mlx5 device" },
		.weight = LOG_NOTE,
		.finding = "job.no-device",
		.meaning = "IBGDA skipped a NIC whose name lacks mlx5",
		.fix = "IBGDA works only on NVIDIA's NICs. If they were renamed, set "
		       "NVSHMEM_HCA_PREFIX.",
	},
	{
		.patterns = { "cudaHostRegister with IoMemory failed", "GPU cannot map UAR" },
		.weight = LOG_WARNING,
		.finding = "job.setting",
		.meaning = "the GPU may not map a NIC's doorbell, which IBGDA needs",
		.fix = "Load the NVIDIA module with "
		       "NVreg_RegistryDwords=\"PeerMappingOverride=1;\" and "
		       "NVreg_EnableStreamMemOPs=1. Or install GDRCopy, and set "
		       "NVSHMEM_IBGDA_NIC_HANDLER=cpu.",
	},
	{
		.patterns = { "cannot allocate mlx5dv_devx_uar" },
		.weight = LOG_LOCAL,
		.finding = "job.resources",
		.meaning = "IBGDA could not get a doorbell page from a NIC",
		.fix = "This has been seen in containers without privilege. Try the job on the "
		       "host, or in a privileged container.",
	},
	{
		.patterns = { "PCI_ATOMIC_MODE" },
		.needs = "WARN|non-zero status",
		.weight = LOG_WARNING,
		.finding = "job.setting",
		.meaning = "a NIC's firmware is not set up for the atomic operations that IBGDA "
			   "needs",
		.fix = "Set PCI_ATOMIC_MODE=4 with mlxconfig, and power-cycle the node.",
	},
	{
		.patterns = { "init failed for transport: IB", "init failed for remote transport" },
		.weight = LOG_WARNING,
		.finding = "job.no-device",
		.meaning = "NVSHMEM could not start an RDMA transport on any NIC",
		.causes = { CAUSE_NO_DEVICE, CAUSE_NO_METHOD, CAUSE_NO_PEERMEM, CAUSE_DEVICE_LIST,
			    CAUSE_PORT_DOWN },
		.only_suggests = true,
	},
	{
		.patterns = { "Peer GPU * is not accessible", "building transport map failed" },
		.weight = LOG_LOCAL,
		.finding = "job.no-device",
		.meaning = "NVSHMEM has no transport to another node's GPU",
		.causes = { CAUSE_NO_METHOD, CAUSE_NO_PEERMEM, NO_DEVICE_CAUSES },
	},
	{
		.patterns = { "device library version*does not match" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "the program was built against another NVSHMEM than the one it loaded",
		.fix = "Rebuild it, or put its own NVSHMEM first in LD_LIBRARY_PATH.",
	},
	{
		.patterns = { "connect EPS failed", "ep_connect failed",
			      "transport create connect failed", "nvshmem setup connections failed",
			      "create DCT share err" },
		.weight = LOG_FOLLOWS,
		.finding = "job.connection",
		.meaning = "NVSHMEM could not connect to its peers",
		.causes = { CAUSE_GID, CAUSE_RAILS, CAUSE_WRONG_NIC, CAUSE_PEER_DIED },
	},
	{
		.patterns = { "modules/transport/*: non-zero status: {}",
			      "modules/transport/*: NULL value {}" },
		/* The message is written apart from this prefix, and may land on another line. */
		.needs = "fail|rror|nable|nvalid|annot|not ",
		.weight = LOG_UNKNOWN,
		.finding = UNEXPLAINED,
	},
	{
		.patterns = { ": non-zero status: " },
		.weight = LOG_VAGUE,
		.meaning = "NVSHMEM reported an error",
	},
	{
		.patterns = { "DeepEP *timeout", "NCCL GIN is unavailable" },
		.weight = LOG_VAGUE,
		.meaning = "DeepEP waited for data that never came",
		.fix = "Check that every rank is running, and that each NIC reaches the peer's: "
		       "gdrctl fleet test.",
	},
	{ { NULL } },
};

const struct log_dialect nvshmem_dialect = {
	.program = {
		.name = "NVSHMEM",
		.logging = "NVSHMEM_DEBUG=INFO",
		.gid_setting = "NVSHMEM_IB_GID_INDEX",
		.device_setting = "NVSHMEM_HCA_LIST",
	},
	.markers = { "NVSHMEM INFO", "NVSHMEM WARN", ": non-zero status: ", ": NULL value " },
	.facts = facts,
	.signatures = signatures,
};
