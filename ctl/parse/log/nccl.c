// SPDX-License-Identifier: GPL-2.0
/* The errors and hints of NCCL, its network plugins and RCCL. */
#include <errno.h>

#include "parse/log/programs.h"

#define FALLBACK "nccl.log-fallback"
#define WARNINGS "NCCL WARN {}", "Last error:\\n{}", "Last error: NET/{}"
/* What shows that a line with common words is one of NCCL's. */
#define FROM_NCCL "NCCL|Last error|socket.h:|socket.cc:|ocketPollConnect|socketStartConnect"
#define CONNECT_FAILED                                                          \
	"onnect to * failed", "onnect to * returned", "Call to connect failed", \
		"socketPollConnect", "SocketPollConnect"

static const struct job_signature signatures[] = {
	{
		.patterns = { "client reregistration", "ibv_set_ece", "ibv_query_ece",
			      " HINT: ", "event : port active", "event: port active",
			      "Could not find: libnccl", "dlvsym failed on mlx5dv_",
			      "is greater than the maximum allowed", "communication established" },
		.weight = LOG_HARMLESS,
	},
	{
		.patterns = { "open libibverbs.so[", "open libibverbs.so.1" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "NCCL could not open libibverbs",
		.causes = { CAUSE_NO_VERBS },
	},
	{ .patterns = { "Failed to open libibverbs.so" }, .weight = LOG_HARMLESS },
	{
		.patterns = { "NET/IB : No device found" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "NCCL found no RDMA device",
	},
	{
		.patterns = { "NET/IB : Unable to open device", "NET/IB : Unable to query",
			      "Call to ibv_open_device failed" },
		.weight = LOG_WARNING,
		.finding = "job.no-device",
		.meaning = "NCCL could not open an RDMA device",
		.causes = { CAUSE_NO_DEVICE },
	},
	{
		.patterns = { "GPU Direct RDMA Disabled for *(distance" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "NCCL found a GPU too far from a NIC",
		.causes = { CAUSE_FAR_NIC },
	},
	{
		.patterns = { "GPU Direct RDMA Disabled for HCA" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "NCCL found no way to register GPU memory",
		.causes = { CAUSE_NO_METHOD },
	},
	{
		.patterns = { "SHARP coll init error", "Cannot initialize CollNet",
			      "sharp_coll_init*failed" },
		.weight = LOG_NOTE,
		.finding = "job.slow-path",
		.meaning = "SHARP did not start, so the switches do not take part in reductions",
		.fix = "If the fabric has SHARP, check that sharp_am runs. Otherwise set "
		       "NCCL_COLLNET_ENABLE=0.",
	},
	{
		.patterns = { "Call to connect returned*retrying", "onnect returned*retrying" },
		.errnos = { ETIMEDOUT, EHOSTUNREACH },
		.weight = LOG_WARNING,
		.finding = "job.tcp",
		.meaning = "TCP connections between the ranks got no answer, and were retried",
		.causes = { CAUSE_INTERFACE, CAUSE_FIREWALL },
		.only_suggests = true,
	},
	{
		.patterns = { "incompatible devices", "is incompatible with the local",
			      "different link_layer" },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "NCCL tried to connect an InfiniBand port to a RoCE port",
		.fix = "List only one kind of port in NCCL_IB_HCA, on every host. gdrctl nccl "
		       "--suggest writes that line.",
	},
	{
		.patterns = { "has a different number of devices",
			      "Unexpected number of remote rails" },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "two hosts have different sets of ports",
		.causes = { CAUSE_PORT_DOWN, CAUSE_DEVICE_LIST },
	},
	{
		.patterns = { "failed in ncclIbRoceGetVersionNum" },
		.weight = LOG_LOCAL,
		.finding = "job.setting",
		.meaning = "NCCL could not read the GID table, which has gaps in a pod",
		.fix = "Use NCCL 2.26 or later, or set NCCL_IB_GID_INDEX to the pod's own RoCE v2 "
		       "entry.",
	},
	{
		.patterns = { "collective mismatch error", "posted incorrect receive info" },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "two ranks disagree about the size of a message",
		.causes = { CAUSE_SIZES },
	},
	{
		.patterns = { "essage truncated : receiv", "wrong type * != " },
		.weight = LOG_LOCAL,
		.finding = "job.connection",
		.meaning = "two ranks disagree about what they are exchanging",
		.causes = { CAUSE_MIXED_TRANSPORTS, CAUSE_SIZES },
	},
	{
		.patterns = { "Failed to initialize any NET plugin", "Error: network * not found" },
		.weight = LOG_LOCAL,
		.finding = "job.no-device",
		.meaning = "the network that NCCL_NET names is not available",
		.causes = { NO_DEVICE_CAUSES },
	},
	{
		.patterns = { "no socket interface found", "NET/Socket : no interface found",
			      "No IP interface found", "No usable listening interface",
			      "verify NCCL_OOB_NET_IFNAME", "No interface found in the same subnet",
			      "is neither AF_INET" },
		.weight = LOG_LOCAL,
		.finding = "job.tcp",
		.meaning = "NCCL found no network interface through which the ranks can meet",
		.fix = "Set NCCL_SOCKET_IFNAME to an interface that is up, and has an address, on "
		       "every host and in every container. ip -br address lists them.",
	},
	{
		.patterns = { "Call to bind failed", "Socket creation failed" },
		.needs = FROM_NCCL,
		.weight = LOG_LOCAL,
		.finding = "job.tcp",
		.meaning = "NCCL could not listen on the interface that it chose",
		.causes = { CAUSE_INTERFACE },
	},
	{
		.patterns = { CONNECT_FAILED },
		.needs = FROM_NCCL,
		.errnos = { ECONNREFUSED, ECONNABORTED, ECONNRESET },
		.weight = LOG_REMOTE,
		.finding = "job.tcp",
		.meaning = "a TCP connection between two ranks was refused",
		.causes = { CAUSE_PEER_DIED, CAUSE_INTERFACE, CAUSE_FIREWALL,
			    CAUSE_MIXED_TRANSPORTS },
	},
	{
		.patterns = { CONNECT_FAILED },
		.needs = FROM_NCCL,
		.weight = LOG_REMOTE,
		.finding = "job.tcp",
		.meaning = "a TCP connection between two ranks got no answer",
		.causes = { CAUSE_INTERFACE, CAUSE_FIREWALL, CAUSE_PEER_DIED },
	},
	{
		.patterns = { "Connection closed by remote peer", "Call to recv*Connection reset",
			      "Call to send*Connection reset", "Call to send*Broken pipe",
			      "Call to recv*Broken pipe" },
		.weight = LOG_FOLLOWS,
		.finding = "job.peer-lost",
		.meaning = "a peer closed its connection",
		.causes = { CAUSE_PEER_DIED },
	},
	{
		.patterns = { "Failed to execute operation",
			      "Error encountered progressing operation",
			      "Socket recv failed while polling",
			      "communicator encountered a fatal error", "Got CQE with error",
			      "The error is fatal (", "Could not receive type from localRank",
			      "ibv_get_async_event failed", "socket progress error",
			      "Accept failed" },
		.needs = "WARN|Last error",
		.weight = LOG_FOLLOWS,
		.finding = INCONCLUSIVE,
		.meaning = "NCCL gave up after an earlier error",
	},
	{
		.patterns = { "GDR disabled on GDR-supported",
			      "Peermem is not supported, and device" },
		.weight = LOG_LOCAL,
		.finding = "job.registration",
		.meaning = "the job needs GPUDirect, and found no way to register GPU memory",
		.causes = { CAUSE_NO_METHOD },
	},
	{
		.patterns = { "Unable to register memory (type = 2)" },
		.weight = LOG_LOCAL,
		.finding = "job.registration",
		.meaning = "libfabric could not register GPU memory for NCCL",
		.fix = "Set FI_LOG_LEVEL=warn for the reason. With NCCL 2.19 or later and an old "
		       "libfabric, set FI_EFA_SET_CUDA_SYNC_MEMOPS=0, or update the EFA software.",
	},
	{
		.patterns = { "Unable to register memory (type = 1)" },
		.weight = LOG_LOCAL,
		.finding = "job.registration",
		.meaning = "libfabric could not register host memory for NCCL",
		.causes = { CAUSE_MEMLOCK, CAUSE_MEMORY_KEYS },
	},
	{
		.patterns = { "No eligible providers were found",
			      "OFI Only EFA provider is supported" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "aws-ofi-nccl found no NIC that libfabric can use",
		.causes = { CAUSE_NO_DEVICE },
		.only_suggests = true,
	},
	{
		.patterns = { "aws-ofi-nccl initialization failed" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "aws-ofi-nccl did not start",
	},
	{
		.patterns = { "NET/OFI Failed to initialize GDRCopy", "NET/OFI *gdrcopy",
			      "NET/OFI Failed to initialize rdma protocol",
			      "NET/OFI Failed to initialize sendrecv protocol" },
		.weight = LOG_HARMLESS,
	},
	{
		.patterns = { "/dev/shm/nccl-", "posix_fallocate failed",
			      "creating shared memory segment" },
		.needs = "WARN|Last error",
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "NCCL could not get shared memory",
		.fix = "Make /dev/shm larger: --shm-size=1g for Docker, or an emptyDir with medium "
		       "Memory in a pod.",
	},
	{
		.patterns = { "Duplicate GPU detected" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "two ranks use the same GPU",
		.fix = "Give each rank its own GPU before it makes a communicator.",
	},
	{
		.patterns = { WARNINGS },
		.needs = "NET/|Net "
			 ":|net_ib|net_socket|transport/"
			 "net|ibv|ib_plugin|mlx5|ocket|ootstrap|RDMA| GIN|gdaki",
		.weight = LOG_UNKNOWN,
		.finding = UNEXPLAINED,
	},
	{
		.patterns = { WARNINGS },
		.weight = LOG_UNKNOWN,
		.finding = OTHER_ERROR,
		.meaning = "NCCL reported a problem that does not seem to involve the network",
	},
	{
		.patterns = { "collective operation timeout",
			      "Timed out waiting*for send operation", "Timeout at NCCL work" },
		.weight = LOG_VAGUE,
		.meaning = "a collective operation timed out",
		.fix = "Most often one rank is stuck, or runs other operations than the rest. "
		       "PyTorch's flight recorder (TORCH_NCCL_TRACE_BUFFER_SIZE=2000) shows which. "
		       "While the job hangs, gdrctl jobs shows whether a queue pair has failed.",
	},
	{
		.patterns = { "ncclSystemError", "ncclRemoteError", "ncclInternalError",
			      "ncclUnhandledCudaError", "ncclInvalidUsage",
			      "unhandled system error", "NCCL error in",
			      "NCCL error: ", "NCCL failure", "remote process exited" },
		.weight = LOG_VAGUE,
		.meaning = "NCCL returned an error",
	},
	{ { NULL } },
};

const struct log_dialect nccl_dialect = {
	.program = {
		.name = "NCCL",
		.logging = "NCCL_DEBUG=INFO",
		.gid_setting = "NCCL_IB_GID_INDEX",
		.device_setting = "NCCL_IB_HCA",
		.same_rail = "Set NCCL_CROSS_NIC=0, and list the NICs in the same order on every "
			     "host.",
		.use_dmabuf = "NCCL uses dma-buf unless NCCL_DMABUF_ENABLE is 0, which is RCCL's "
			      "default.",
	},
	.markers = { "NCCL INFO", "NCCL WARN", "Last error:\\n" },
	.facts = nccl_choices,
	.signatures = signatures,
};

static const struct job_signature rccl_signatures[] = {
	{
		.patterns = { "GDRDMA not enabled", "DMA_BUF_SUPPORT Failed" },
		.weight = LOG_HINT,
		.finding = FALLBACK,
		.meaning = "RCCL found neither a peer-memory client nor dma-buf",
		.causes = { CAUSE_RCCL_DETECTION },
		.only_suggests = true,
	},
	{
		.patterns = { "from kernel command line which can lead",
			      "NUMA auto balancing enabled", "from environment which can lead" },
		.weight = LOG_HARMLESS,
	},
	{ { NULL } },
};

/* RCCL marks its lines as NCCL's, and reads the same settings. */
const struct log_dialect rccl_dialect = { .signatures = rccl_signatures };
