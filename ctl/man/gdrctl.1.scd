gdrctl(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl - tell whether GPUDirect RDMA works, and why not

# SYNOPSIS

*gdrctl* [_COMMAND_] [_OPTION_...]

# COMMANDS

*status*
	What is on this node, and what is in the way. The default. See *gdrctl-status*(1).

*topo*
	How far GPUs, NICs and drives are from each other. See *gdrctl-topo*(1).

*test*
	Verified transfers from host and GPU memory. See *gdrctl-test*(1).

*bw*, *lat*
	Bandwidth and latency between two hosts, with perftest's options. See *gdrctl-bw*(1).

*ping*
	Whether two hosts can do RDMA at all, with rping's options. See *gdrctl-ping*(1).

*nccl*
	What NCCL will do here, and which setting makes it so. See *gdrctl-nccl*(1).

*explain* [_ID_]
	What a finding means. See *gdrctl-explain*(1).

*report*
	The diagnosis as a document to hand on. See *gdrctl-report*(1).

*peermem status*, *why*, *trace*, *test*
	Peer-memory clients: why one does not load, what it does, and whether it is correct. See
	*gdrctl-peermem*(1).

*dmabuf*
	Where a dma-buf maps for a NIC. See *gdrctl-dmabuf*(1).

*events*
	Changes to devices, ports, GIDs and modules as they happen. See *gdrctl-events*(1).
*snapshot*, *diff*
	Save the node's facts; show what has changed since. See *gdrctl-snapshot*(1) and
	*gdrctl-diff*(1).

*preflight*
	Whether GPUDirect will survive a reboot into another kernel. See *gdrctl-preflight*(1).

*gds check*, *gds verify*, *gds bench*
	The same for GPUDirect Storage. See *gdrctl-gds*(1).

*check*
	One result for a scheduler or a monitor. See *gdrctl-check*(1).

*fleet compare*, *fleet test*
	Which node differs, and which link is slow. See *gdrctl-fleet*(1).

*rxe*
	Add or remove a software RDMA device. See *gdrctl-rxe*(1).

Only *rxe* and *dmabuf --vfio* change the node; tracing adds probes while it runs. Fixes are printed, never applied.

# SHARED OPTIONS

Options come after the command. Its *--help* says which of these it takes.

*--json*
	Print one JSON object, which has *"schema": 1*.

*--gpu* _BDF_
	Treat this PCI function as a GPU, such as an FPGA. May be repeated.

*--sysroot* _DIR_
	For passive commands: read _sys_, _proc_, _etc_, _dev_, _lib_, _usr_, _boot_, _run_ and _var_
	under _DIR_, and nothing from this host. Links resolve inside _DIR_. A device node may be a
	plain file and a library an empty one. The limits, capabilities and environment that are
	judged are those in _DIR/proc/self_. Needs Linux 5.6.

*--from* _FILE_
	For passive commands: replay a snapshot, and read nothing from this host. *-* is standard
	input.

*-v*, *--verbose*
	Show the kernel-side detail, and all the evidence of every finding.

*--strict*
	Exit with 1 on a warning too.

*--ignore* _ID_
	Silence this finding. May be repeated.

*--pid* _PID_
	For *status* and *nccl*: judge that running job instead of this shell. Its limits,
	environment, files, devices, network namespace and loaded libnccl are used. It takes root,
	or the job's own user and namespaces. Access to a device is judged by its owner and mode; a
	device cgroup's refusal shows only when gdrctl runs inside the job.

*--nccl-version* _X.Y.Z_
	Follow that NCCL's rules, as for one inside a Python environment.

*-h*, *--help*
	Show help with an example. *gdrctl --version* shows the version.

# VERDICTS

There is one for RDMA and one for GPUDirect. Whatever bears on the first bears on the second.
Where several apply, the last in this list wins.

*ready*
	Every deciding fact was read, and none is in the way. Only *test* says "verified".

*degraded*
	It should work, but a warning bears on it, or no GPU has a NIC under its own switch (or a
	coherent link, as on Grace).

*unknown*
	A deciding fact could not be read. This is not a pass.

*needs-configuration*
	A failure bears on it, and something can be done about it.

*unsupported*
	The hardware is absent, or cannot do it.

# FINDINGS

One cause gives one finding, with all its subjects. Its *severity* is *fail* (cannot work), *warn*
(slower or fragile), *unknown* (could not be decided) or *info*. A healthy node has no *fail* or
*warn*. Its *scope* says whose fault it is: *node*, *process* (this job, container or user) or
*fabric*. Where one cause weighs differently on different subjects, its id appears once for each
severity.

A silenced finding is counted in the output, and no longer bears on the verdicts or the exit status.
An *unknown* or *unsupported* verdict stays.

gdr judges what bears on RDMA. GPU health (Xid, ECC, NVLink, temperature) belongs to DCGM and
nvidia-smi, and optics to mlxlink and ethtool.

# JSON

PCI addresses are in lower case, with a domain. Units are in a key's name. A value that is absent
or could not be read is *null*. Later releases add keys, and keep the meaning of these.

*verdict*
	*rdma* and *gpudirect*.

*module*
	*loaded*, and *version* if _/dev/gdr_ answered.

*findings*
	Each has *id*, *severity*, *scope*, *subjects*, *summary*, *evidence* and *fix*.

*silenced*
	An id for each finding that was silenced.

# EXIT STATUS

*0*
	No *fail* finding. With *--strict*, no *warn* either.

*1*
	A *fail* finding, a failed transfer, or a regression in *diff*.

*2*
	Bad usage, unusable input, or output that could not be written.

*3*
	Nothing failed, but a verdict is *unknown* or every test was skipped.

# ENVIRONMENT

*NO_COLOR*
	When not empty, output to a terminal has no colour.

# FILES

_/etc/gdr/ignore_
	Findings to silence. Each line has an id, and optionally subjects; the finding is then
	silenced only if it has no other subject. *#* starts a comment. Case and line ends do not
	matter. An id that does not exist is an error.

_/dev/gdr_
	The device of *gdr.ko*, root's by default. gdrctl works without it, and never loads it.
