gdrctl-why(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-why - explain from its logs why a job failed, or did not use GPUDirect

# SYNOPSIS

*gdrctl why* [_OPTION_...] [_FILE_...]

*gdrctl why* [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]

# DESCRIPTION

*why* reads the logs of NCCL and its plugins, RCCL, UCX, NIXL, NVSHMEM, Mooncake, MoRI, libfabric,
libibverbs, perftest and the kernel. Without _FILE_, or for *-*, it reads standard input. Give it the
logs of all hosts of one run. It does not tell several runs in one log apart.

It reports the first error: what it means, and on which host, device and peer it happened. Errors
that only followed from it are listed under it, after *then:*. It also names the hosts that used
sockets or host memory, or that have other ports or another version than the rest. A job on one node
needs no network, so it gets no warning for lacking one.

Logs may have any length. They may have the prefixes of srun, mpirun, torchrun, pdsh and Ray,
Docker's JSON lines, colours, progress bars and NUL bytes, and may be in UTF-16. A compressed log is
refused; use *zcat -f* _FILE_... *| gdrctl why*.

Times in the lines decide which error came first, so the hosts' clocks must agree. Without times,
the order within a file decides. Between files without times, an error that starts on its own host
counts as earlier than one that a peer could have caused.

# CAUSES

An error's causes are listed from the most likely. Each has a fix, or the command that decides it.

*confirmed*
	The log or a node's facts show it.

*likely*
	They point to it.

*possible*
	Nothing speaks for it or against it. These come in the order of how often they are reported.

*unlikely*
	Something speaks against it, but does not settle it. For example, gdrctl's own limit of locked
	memory need not be the job's.

*ruled out*
	The log or a node's facts show that it is not the cause.

A node's facts come from *--sysroot* or *--from*. Without those, gdrctl uses this node's facts, but
only for lines that have this node's host name. If it has the nodes at both ends of an error, it
compares their MTUs, subnets, GIDs and partitions. Facts show a node as it was when they were read,
which may be long after the job.

# RUNNING A COMMAND

With *--* _COMMAND_, gdrctl runs the command and watches its processes as *gdrctl-jobs*(1) does.
When the command ends, gdrctl prints the explanation on standard error.

It sets NCCL_DEBUG=INFO, UCX_LOG_LEVEL=info, FI_LOG_LEVEL=warn, NVSHMEM_DEBUG=INFO,
NIXL_LOG_LEVEL=INFO, MC_LOG_LEVEL=INFO and MORI_GLOBAL_LOG_LEVEL=info. A more detailed level that is
already set stays. NCCL and UCX write their lines to the command's standard output. gdrctl does not
see lines that NCCL_DEBUG_FILE or UCX_LOG_FILE sends to a file; give it those files afterwards.

Input, output, other open files, signals and the exit status pass through. The command's output is a
pipe, so it sees no terminal and may buffer its output. If gdrctl is killed with SIGKILL, so is the
command.

*srun gdrctl why --* _COMMAND_ explains each task by itself, with its own node's facts and processes.
*gdrctl why -- srun* _COMMAND_ sees the logs of all nodes together, but not their processes.

# OPTIONS

*--from* _PATH_
	A snapshot of the job's node, or a folder of snapshots. Those in a folder are matched with the
	log by host name or address. A single snapshot counts for every host, unless the log has its
	host name; then it counts only for that host.

*--sysroot* _DIR_
	The same for a copy of a node's files. *--sysroot /* says that this is the job's node, for a log
	that names no host or comes from a container.

*-v*, *--verbose*
	Show every cause, including those that were ruled out, and NCCL's settings and warnings.

*--json*
	With _COMMAND_, the command's standard output goes to standard error, so that ours stays JSON.

*gdrctl*(1) describes the other options.

# JSON

The object has *findings*, and:

*log*
	*programs*, *hosts* (how many), *nodes_used* (whose facts were used), *transport*, and from
	NCCL's lines: *version*, *ports*, *gpudirect*, *channels*, *settings* and *warnings*. *gpudirect*
	is *no* if any host was without it, and *yes* only if the log shows it for every host.

*command_status*, *jobs*
	With _COMMAND_: its exit status, and its processes when they held the most resources.

A finding may have *causes*, each with *likelihood*, *cause*, *reason* and *fix*.

# EXIT STATUS

With _COMMAND_, it is the command's: 127 if that was not found, and 126 if it could not be run.
Otherwise:

*0*
	The log has no error. There may be warnings, such as a host without GPUDirect; *--strict* makes
	those 1.

*1*
	The log has a network error, whether or not gdrctl can explain it. That is no reason to drain a
	node: the error may only have followed from a rank's crash, which the finding *job.other-error*
	then shows.

*2*
	The usage was wrong, or a file could not be read.

*3*
	The log says too little, or the job failed without any network error.

# EXAMPLES

```
gdrctl why slurm-4242.out
gdrctl why --from snapshots/ logs/*.log
kubectl logs -l job-name=train --tail=-1 | gdrctl why
srun gdrctl why -- python3 train.py
```

# SEE ALSO

*gdrctl-jobs*(1), *gdrctl-snapshot*(1), and *gdrctl*(1) for shared options and limits.
