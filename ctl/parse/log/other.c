// SPDX-License-Identifier: GPL-2.0
/* The kernel's lines in a job's log, and the failures that have nothing to do with the network. */
#include "model/log/kernel.h"
#include "parse/log/programs.h"

/* A job's own output may have the same words as a kernel message, but not its source. */
#define KERNEL_SOURCES                                                                          \
	"mlx|bnxt|irdma|infiniband|NVRM|nvidia|nv_|amdgpu|DMAR|AMD-Vi|smmu|AER|pcieport|0000:|" \
	"kernel|segfault"

const struct job_signature *kernel_job_signatures(void)
{
	struct job_signature *rows = pool_alloc((nr_kernel_signatures + 1) * sizeof(*rows)),
			     *row = rows;

	for (const struct kernel_signature *kernel = kernel_signatures;
	     kernel < kernel_signatures + nr_kernel_signatures; kernel++) {
		if (!kernel->cause || text_ends(kernel->key, "_unknown"))
			continue;
		*row = (struct job_signature){ .needs = KERNEL_SOURCES,
					       .finding = "job.kernel-log",
					       .meaning = kernel->cause,
					       .causes = { kernel->explains },
					       .fix = kernel->fix,
					       .kernel = kernel };
		row->weight = !kernel->alarming	       ? LOG_NOTE :
			      kernel->own_devices_only ? LOG_WARNING :
							 LOG_LOCAL;
		memcpy(row++->patterns, kernel->patterns, sizeof(log_patterns));
	}
	return rows;
}

static const struct job_signature kernel_rows[] = {
	{
		.patterns = { "Unknown symbol ib_*peer_mem",
			      "disagrees about version of symbol ib_*peer_mem" },
		.weight = LOG_LOCAL,
		.finding = "job.kernel-log",
		.meaning = "a peer-memory module does not load, because it was built for another "
			   "RDMA stack",
		.fix = "Run gdrctl peermem why on the node, which gives the commands that rebuild "
		       "it.",
	},
	{
		.patterns = { "mlx5_core *Link down", "bnxt_en *Link is Down",
			      "infiniband *Link DOWN" },
		.weight = LOG_HINT,
		.meaning = "the kernel logged that a link went down",
		.causes = { CAUSE_LINK },
		.only_suggests = true,
	},
	{
		.patterns = { "mlx5_core 0*: {}", "infiniband *: {}", "bnxt_re*: {}" },
		.needs = "fail|Fail|error|timeout|timed out",
		.weight = LOG_WARNING,
		.finding = UNEXPLAINED,
	},
	{ { NULL } },
};

const struct log_dialect kernel_dialect = { .program = { .name = "the kernel" },
					    .signatures = kernel_rows };

static const struct job_signature signatures[] = {
	{
		.patterns = { "CUDA out of memory", "HIP out of memory",
			      "Cuda failure*out of memory", "CUDA error: out of memory",
			      "OutOfMemoryError" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "a GPU ran out of memory",
	},
	{
		.patterns = { "oom-kill", "oom_kill", "Out of memory: Killed process", "OOMKilled",
			      "srun: error: *Out Of Memory" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "a host ran out of memory, and killed a process",
		.fix = "Ask for more memory, or use less of it, for example in data loaders.",
		.logged_late = true,
	},
	{
		.patterns = { "DUE TO NODE FAILURE", "Node failure on " },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "Slurm ended the job, because a node failed",
		.fix = "sinfo -R shows which node, and why. Submit the job again without it.",
		.logged_late = true,
	},
	{
		.patterns = { "DUE TO TIME LIMIT", "DUE TO PREEMPTION" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "Slurm ended the job at its time limit, or to make room for another",
		.fix = "If the job was still making progress, ask for more time. If it hung, run "
		       "gdrctl jobs on its nodes when it hangs again.",
	},
	{
		.patterns = { "Cuda failure", "CUDA error: ", "HIP failure",
			      "HIP error: ", "Memory access fault by GPU" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "a call to a GPU failed",
	},
	{
		.patterns = { "Segmentation fault", "Caught signal *Bus error" },
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "a process crashed",
	},
	{
		.patterns = { "AssertionError", "ValueError: ", "TypeError: ", "KeyError: ",
			      "IndexError: ", "AttributeError: ", "NameError: ", "NotFoundError: ",
			      "ZeroDivisionError: " },
		.unless = "NCCL|NIXL|raise |except ",
		.weight = LOG_LOCAL,
		.finding = OTHER_ERROR,
		.meaning = "the program raised a Python exception",
	},
	{
		.patterns = { "gloo*Connection closed by peer", "gloo*Connection reset by peer",
			      "TCPStore*Connection reset by peer", "TCPStore*Broken pipe" },
		.weight = LOG_FOLLOWS,
		.finding = "job.peer-lost",
		.meaning = "a peer closed its connection",
		.causes = { CAUSE_PEER_DIED },
	},
	{
		.patterns = { "client socket has timed out", "connectFullMesh failed",
			      "RendezvousConnectionError", "RendezvousTimeoutError" },
		.weight = LOG_REMOTE,
		.finding = "job.tcp",
		.meaning = "PyTorch's ranks could not meet over TCP, before any use of RDMA",
		.fix = "Check that every node started, that MASTER_ADDR resolves to an address "
		       "that all of them reach, and that no firewall blocks MASTER_PORT. For Gloo, "
		       "set GLOO_SOCKET_IFNAME.",
	},
	{
		.patterns = { "ChildFailedError", "DistBackendError", "Fatal error in *MPI_",
			      "exited on signal", "Exited with exit code",
			      "RuntimeError: ", "hit an exception", "EngineCore failed" },
		.weight = LOG_VAGUE,
		.meaning = "a rank failed",
	},
	{ { NULL } },
};

const struct log_dialect other_dialect = { .signatures = signatures };
