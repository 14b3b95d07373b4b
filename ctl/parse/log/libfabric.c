// SPDX-License-Identifier: GPL-2.0
/* The lines of libfabric, its tools and its providers for EFA, Slingshot and verbs. */
#include "parse/log/programs.h"

static void take_provider(struct log_record *record, const char *text)
{
	record->log->transport = "libfabric";
}

static const struct job_signature signatures[] = {
	{
		.patterns = { "gdrcopy_dl_hmem_init failed", "gdr_pin_buffer failed",
			      "Unable to register handle for GPU memory", "fi_getinfo: provider " },
		.weight = LOG_HARMLESS,
	},
	{
		.patterns = { "cuda_set_sync_memops*<warn>", "unable to set memops for cuda ptr" },
		.weight = LOG_LOCAL,
		.finding = "job.registration",
		.meaning = "libfabric set an attribute that this kind of CUDA memory does not have",
		.fix = "Set FI_EFA_SET_CUDA_SYNC_MEMOPS=0, or update libfabric.",
	},
	{
		.patterns = { "Failed to register CUDA buffer with the EFA device" },
		.weight = LOG_WARNING,
		.finding = "job.registration",
		.meaning = "the EFA device takes GPU memory in neither way",
		.fix = "Install Amazon's EFA driver, or use a kernel and a GPU driver that have "
		       "dma-buf. /sys/class/infiniband/*/device/p2p is empty while the driver "
		       "cannot reach the GPU.",
	},
	{
		.patterns = { "Unreachable remote", "Unresponsive receiver",
			      "andshake failed*EFA" },
		.weight = LOG_REMOTE,
		.finding = "job.no-answer",
		.meaning = "an EFA device got no answer from its peer",
		.fix = "If no transfer has worked, give the security group rules that allow all "
		       "traffic to and from the group itself, in both directions; 0.0.0.0/0 does "
		       "not cover EFA. Otherwise read the peer's log, which may have ended first.",
	},
	{
		.patterns = { "ibv_create_ah failed with EINVAL" },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "an EFA device refused its peer's address",
		.fix = "Run all nodes in one availability zone and subnet.",
	},
	{
		.patterns = { "cxip_gen_auth_key failed",
			      "Couldn't open a fabric access domain. RC: -38" },
		.weight = LOG_LOCAL,
		.finding = "job.setting",
		.meaning = "the job has no Slingshot VNI",
		.fix = "Start it through srun. A job on one node needs --network=single_node_vni.",
	},
	{
		.patterns = { "LE resources not recovered" },
		.weight = LOG_LOCAL,
		.finding = "job.resources",
		.meaning = "a Slingshot NIC ran out of room for unexpected messages",
		.fix = "Set FI_CXI_RX_MATCH_MODE=hybrid.",
	},
	{
		.patterns = { "completion queue exhaustion", "Cassini Event Queue overflow" },
		.weight = LOG_LOCAL,
		.finding = "job.resources",
		.meaning = "a Slingshot completion queue was full",
		.fix = "Raise FI_CXI_DEFAULT_CQ_SIZE.",
	},
	{
		.patterns = { "PTLTE_NOT_FOUND", "(UNDELIVERABLE)", "- UNDELIVERABLE" },
		.weight = LOG_REMOTE,
		.finding = "job.no-answer",
		.meaning = "a Slingshot NIC could not deliver a message",
		.causes = { CAUSE_PEER_DIED, CAUSE_LINK },
	},
	{
		.patterns = { "fi_getinfo(*ret=-61", "fi_getinfo: -61", "OFI addrinfo() failed",
			      "OFI fi_getinfo() failed" },
		.weight = LOG_LOCAL,
		.finding = "job.no-device",
		.meaning = "libfabric found no provider and device that fit the request",
		.causes = { NO_DEVICE_CAUSES },
	},
	{
		.patterns = { "cq_readerr: Operation canceled", "cq_readerr: Work Request Flushed",
			      "no data or remote connection closed" },
		.weight = LOG_FOLLOWS,
		.finding = "job.peer-lost",
		.meaning = "the connection to a peer ended",
		.causes = { CAUSE_PEER_DIED },
	},
	{
		.patterns = { "[error] *failed to connect: " },
		.weight = LOG_REMOTE,
		.finding = "job.tcp",
		.meaning = "the client could not reach the server over TCP",
		.causes = { CAUSE_PEER_DIED, CAUSE_FIREWALL },
	},
	{
		.patterns = { "EFA internal error: {}", "OFI poll failed{}",
			      "_handle_error():*<warn> {}", "fi_*(): *, ret=-{}", "q_readerr: {}",
			      "[error] util/pingpong.c:*: {}", "NET/OFI *RC: {}" },
		.weight = LOG_UNKNOWN,
		.finding = UNEXPLAINED,
	},
	{
		/* libfabric warns about every provider that it tries and does not need. */
		.patterns = { "libfabric:*:efa:*<warn> {}", "libfabric:*:cxi:*<warn> {}",
			      "libfabric:*:verbs:*<warn> {}" },
		.needs = ":cq:|:ep_data:|:mr:|:av:|Fatal",
		.weight = LOG_WARNING,
		.finding = UNEXPLAINED,
	},
	{ { NULL } },
};

const struct log_dialect libfabric_dialect = {
	.program = {
		.name = "libfabric",
		.logging = "FI_LOG_LEVEL=warn",
		.gid_setting = "FI_VERBS_GID_IDX",
		.device_setting = "FI_PROVIDER and FI_VERBS_DEVICE_NAME",
	},
	.markers = { "libfabric:", "util/pingpong.c" },
	.facts = (const struct log_fact[]){
		{ { "Opened fabric: ", "usec/xfer" }, take_provider },
		{ { NULL } },
	},
	.signatures = signatures,
};
