// SPDX-License-Identifier: GPL-2.0
/* The lines of NCCL, its network plugins and RCCL. */
#include <errno.h>
#include <stdio.h>

#include "model/secrets.h"
#include "parse/log/detail.h"
#include "parse/log/programs.h"

#define FALLBACK "nccl.log-fallback"
#define WARNINGS "NCCL WARN {}", "] WARN {}", "Last error: {}", "Last error:\\n{}"
#define CONNECT_FAILED                                                          \
	"onnect to * failed", "onnect to * returned", "Call to connect failed", \
		"socketPollConnect", "SocketPollConnect"
/* Ray adds this to a line that several workers wrote. */
#define RAY_SUFFIX " [repeated "

static size_t message_length(const char *text)
{
	const char *end = strstr(text, RAY_SUFFIX);

	end = end ? end : strchr(text, '\0');
	while (end > text && end[-1] == ' ')
		end--;
	return end - text;
}

static void take_version(struct log_record *record, const char *text)
{
	record_version(record, text_has(record->line, "RCCL version") ? "RCCL" : "NCCL",
		       text + strspn(text, " :"));
}

static void take_warning(struct log_record *record, const char *text)
{
	record_once(record, &record->log->warnings, text, message_length(text));
}

/* One rank on sockets slows all ranks, so "Socket" is never overwritten. */
static void take_network(struct log_record *record, const char *text)
{
	if (!text_is(record->host->network, "Socket"))
		record->host->network = record_text(record, text,
						    text_starts(text, "Socket") ?
							    strlen("Socket") :
							    message_length(text));
}

static void take_socket_interfaces(struct log_record *record, const char *text)
{
	record->host->has_socket_interfaces = true;
}

/* "eth0:192.0.2.1<0>", perhaps after "[0]" */
static void take_address(struct log_record *record, const char *text)
{
	struct log_host *host = record->host;
	size_t len;

	text += text_starts(text, "[0]") ? strlen("[0]") : 0;
	len = strcspn(text, ": ");
	if (host->address || text[len] != ':')
		return;
	host->interface = record_text(record, text, len);
	host->address = text_copy(text + len + 1,
				  MIN(strcspn(text + len + 1, "<% "), INET6_ADDRSTRLEN));
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB ..." */
static void take_ports(struct log_record *record, const char *text)
{
	const char *end = strchrnul(text, ';');

	while ((text = strchr(text, ']')) && ++text < end) {
		if (!memchr(text, '/', strcspn(text, " ;")))
			continue;
		record_once(record, &record->host->ports, text, strcspn(text, " ;"));
		record_once(record, &record->log->ports, text, strcspn(text, " ;"));
	}
}

static void take_channel(struct log_record *record, const char *text)
{
	struct log_host *host = record->host;

	record->other_lines_at_setup = record->other_lines;
	if (!host->network)
		host->network = record_text(record, text, strcspn(text, "/"));
	if (text_starts(text, "Socket")) {
		host->channels.socket++;
	} else if (strstr(text, "/GDRDMA")) {
		host->channels.gdrdma++;
	} else if (strchr(text, '/')) {
		host->channels.rdma++;
		host->channels.rdma_receives += text_has(record->line, "[receive]");
	}
}

static void take_local_channel(struct log_record *record, const char *text)
{
	record->log->has_local_channels = true;
}

static void take_gpudirect_disabled(struct log_record *record, const char *text)
{
	record->host->gpudirect_disabled = true;
}

/* "bootstrap.cc:285 -> 2". An error is passed up with such lines, even if it printed no warning. */
static void take_trace(struct log_record *record, const char *text)
{
	static const struct job_signature in_bootstrap = {
		.weight = LOG_VAGUE,
		.meaning = "NCCL failed while the ranks were finding each other over TCP",
		.fix = "Check that every rank started, that NCCL_SOCKET_IFNAME names the interface that joins the hosts, and that no firewall is in the way.",
	}, in_setup = { .weight = LOG_VAGUE, .meaning = "NCCL failed while it was starting" };

	if (text_has(text, "NCCL INFO") && line_number_after(text, " -> ", 10) > 0)
		record_event(record, text_has(text, "bootstrap.cc") ? &in_bootstrap : &in_setup,
			     (struct log_capture){ 0 });
}

/* "3 nRanks 16 nNodes 2 localRanks 8 localRank 3 MNNVL 0". PyTorch labels lines with the rank. */
static void take_communicator(struct log_record *record, const char *text)
{
	int nr_ranks = MAX(line_number_after(text, " nRanks ", 10),
			   line_number_after(text, " nranks ", 10));
	char label[32];

	record->log->nr_nodes = MAX(record->log->nr_nodes, line_number_after(text, " nNodes ", 10));
	record->log->nvlink_between_nodes |= text_has(text, " MNNVL 1");

	if (nr_ranks < record->log->nr_ranks)
		return;
	record->log->nr_ranks = nr_ranks;
	record->log->ranks_seen += record_label(
		record, label, snprintf(label, sizeof(label), "[rank%ld", strtol(text, NULL, 10)));
}

static void keep_setting(struct log_record *record, const char *text)
{
	if (text_starts(text, "NCCL_IB_") || text_starts(text, "NCCL_NET"))
		record_once(record, &record->host->settings, text, strlen(text));
}

/* "IB_TC set by environment to 106." */
static void take_setting(struct log_record *record, const char *rest)
{
	const char *text = rest - strlen("NCCL_"), *value = strstr(text, " to ");
	size_t len = message_length(text), value_len;
	struct pool_mark mark;
	char shown[LOG_LINE_MAX];

	list_each(setting, &record->log->settings) {
		if (!strncmp(setting, text, len) && !setting[len]) {
			keep_setting(record, setting);
			return;
		}
	}
	if (!value || !text_starts(text + strcspn(text, " "), " set ") ||
	    value + strlen(" to ") > text + len)
		return;
	value += strlen(" to ");
	value_len = text + len - value - (text + len > value && text[len - 1] == '.');
	mark = pool_mark();
	snprintf(shown, sizeof(shown), "%.*s%s%s", (int)(value - text), text,
		 variable_value(text_copy(text, strcspn(text, " ")), text_copy(value, value_len)),
		 text[len - 1] == '.' ? "." : "");
	/* A log may have millions of these. */
	pool_release(mark);
	record_once(record, &record->log->settings, shown, strlen(shown));
	keep_setting(record, shown);
}

static const struct log_fact facts[] = {
	{ { "NCCL version {}", "RCCL version{}" }, take_version },
	{ { "NCCL WARN {}" }, take_warning },
	{ { "INFO Using network {}", "Using internal Network {}" }, take_network },
	{ { "NET/Socket : Using" }, take_socket_interfaces },
	{ { "Bootstrap : Using {}", "Bootstrap: Using {}", "; OOB {}" }, take_address },
	{ { "NET/IB : Using {}" }, take_ports },
	{ { "via NET/{}" }, take_channel },
	{ { "bootstrap.cc:* -> ", "init.cc:* -> " }, take_trace },
	{ { "via P2P/", " via SHM", "via direct shared memory" }, take_local_channel },
	{ { "GPU Direct RDMA Disabled for" }, take_gpudirect_disabled },
	{ { "comm 0x* rank {}" }, take_communicator },
	{ { "NCCL INFO NCCL_{}" }, take_setting },
	{ { NULL } },
};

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
		.weight = LOG_LOCAL,
		.finding = "job.tcp",
		.meaning = "NCCL could not listen on the interface that it chose",
		.causes = { CAUSE_INTERFACE },
	},
	{
		.patterns = { CONNECT_FAILED },
		.needs = "Connection refused|connection abort|Connection reset",
		.weight = LOG_REMOTE,
		.finding = "job.tcp",
		.meaning = "a TCP connection between two ranks was refused",
		.causes = { CAUSE_PEER_DIED, CAUSE_INTERFACE, CAUSE_FIREWALL,
			    CAUSE_MIXED_TRANSPORTS },
	},
	{
		.patterns = { CONNECT_FAILED },
		.needs = "ocket|WARN|Last error",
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
			 "net|ibv|ib_plugin|mlx5|ocket|ootstrap|RDMA|GIN|gdaki",
		.weight = LOG_UNKNOWN,
		.finding = UNEXPLAINED,
	},
	{
		.patterns = { "NCCL WARN {}", "Last error: {}", "Last error:\\n{}" },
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
		.same_rail = "Set NCCL_CROSS_NIC=0, and list the NICs in the same order on every host.",
		.use_dmabuf = "NCCL uses dma-buf unless NCCL_DMABUF_ENABLE is 0, which is RCCL's default.",
	},
	.markers = { "NCCL INFO", "NCCL WARN", "Last error:" },
	.facts = facts,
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
