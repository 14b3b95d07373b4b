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

*bundle*
	Every test on this node, in one redacted file to send. See *gdrctl-bundle*(1).

Only *rxe*, *dmabuf --vfio* and *nccl --suggest -o* change the node; tracing adds probes while it runs. Fixes are printed, never applied.

# SHARED OPTIONS

Options come after the command. Its *--help* says which of these it takes.

*--json*
	Print one JSON object, which has *"schema": 1*.

*--gpu* _BDF_
	Treat this PCI function as a GPU, such as an FPGA. Its largest BAR counts as its memory.
	May be repeated. It chooses among
	the GPUs only in *test -d*.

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
	For *status*, *nccl*, *snapshot* and *gds check*: judge that running job instead of this shell. Its limits,
	environment, files, devices, network namespace and loaded libnccl are used. It takes root,
	or the job's own user and namespaces. Access to a device is judged by its owner and mode; a
	device cgroup's refusal shows only when gdrctl runs inside the job.

*--nccl-version* _X.Y.Z_
	Follow that NCCL's rules, as for one inside a Python environment.

*-h*, *--help*
	Show help with an example. *gdrctl --version* shows the version.

*-o*, *--output* _FILE_
	Replace _FILE_ whole or not at all, whatever signal comes; a file that was there keeps its
	owner and mode. Only SIGKILL or a crash of the node can leave _FILE_._PID_.tmp behind. A file
	that cannot be renamed over, such as a bind mount, is rewritten in place, and restored if that
	fails. A file that the command reads is refused.

*--force*
	Use GPUs and ports that jobs are using too.

*--junit*
	Print JUnit XML.

# NAMING DEVICES

An RDMA device is given by its name (*mlx5_0*), its port (*mlx5_0/1* or *mlx5_0:1*), its network
interface (*eth2*), its index in *topo* (*NIC0*; not in *fleet test*) or its PCI address. A GPU is
given by its label in *status* (*GPU0*), that label's number, or its PCI address, whose domain may be
left out.

Options that come from another tool keep that tool's meaning. *--use_cuda* counts as CUDA does, and
a number for *gds*'s *-d* as nvidia-smi does; both leave out GPUs that this process cannot open.

Sizes take K, M or G, each a power of 1024. Rates are in Gb/s, but for those that are printed as
perftest and gdsio print them.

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
or could not be read is *null*. Later releases add keys, and keep the meaning of these. Each command
has a JSON Schema in _/usr/share/gdr/schema_, or under _/usr/local_ after *make install*.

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

# LIMITS

A node or a snapshot that is past one of these is refused with status 2, and is *unknown* to *check*:

- 65536 PCI functions, of which 512 may be GPUs, NICs and drives. Virtual functions whose parent
  is visible do not count as NICs.
- 16384 RDMA devices, as many ports, and 4096 GIDs on a port.
- 131072 mounts, and 1024 NCCL settings in files.

What is in a file of the node that is past one of these could not be read:

- 64 KiB in _/sys_; 1 MiB for _cufile.json_; 2 GiB for a module or a library.
- 256 MiB and two million lines for _/proc/kallsyms_ and other long lists; 16 MiB for the rest.
- 131072 entries in a directory, and 64 levels in the PCI tree or in NCCL's topology file.

A file that is given to gdrctl may have:

- A snapshot: 64 MiB, two million values and 2048 levels; 16 MiB in *fleet compare*.
- An NCCL log: 256 MiB and two million lines.
- The site file and a host list: 1 MiB. A list may name 65536 hosts.
- Expectations: 64 KiB.

If memory runs out, gdrctl says so and exits with 3; *check* of a live node answers *unknown*.

# ENVIRONMENT

*NO_COLOR*
	When not empty, output to a terminal has no colour.

# FILES

_/etc/gdr/ignore_
	Findings to silence. Each line has an id, and optionally subjects, as *--json* lists them; a
	PCI address may lack its domain, and a device's name covers its ports. The finding is then
	silenced only if it has no other subject. *#* starts a comment. Case and line ends do not
	matter.

	A line with a mistake is reported, and the other lines still apply. A failure that the line
	may have been meant to silence is *unknown*. Where nothing failed, the exit status is 2.

_/dev/gdr_
	The device of *gdr.ko*, root's by default. gdrctl works without it, and never loads it.
