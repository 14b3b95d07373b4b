gdrctl-check(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-check - one result for a scheduler or a monitor

# SYNOPSIS

*gdrctl check* [*--format* _NAME_] [*--expect* _FILE_] [*--test*] [*--timeout* _SECONDS_] [*-o* _FILE_]

*gdrctl check --learn* [*--test*] [*-o* _FILE_]

# DESCRIPTION

*check* applies the rules of *status*, and gives one of four results:

*fail*
	A *fail* finding of scope *node*. Nothing else should drain a node.

*unknown*
	A deciding fact could not be read, the time ran out, or the expectations file or
	_/etc/gdr/ignore_ has a mistake. A failure still gives *fail*. The exception is a failure whose id
	is misspelt in _/etc/gdr/ignore_.

*warn*
	A warning, or a failure of the fabric or of this process's own limits.

*ok*
	None of those.

By default it prints one line, with no host name or time in it, so that *clush -b* folds equal ones.

The node is read by a child that holds none of the caller's descriptors. If a device's file hangs,
*check* answers *unknown* in time and names the file. Such a read cannot be killed. While it lasts,
later checks by that user start no other child, and answer *unknown* at once. The lock for that is
_gdrctl-check-UID.lock_, in the first of _/run_, _/tmp_ and _/dev/shm_ that can be written.

# EXIT STATUS

[[ *Format*
:[ *ok*
:[ *warn*
:[ *unknown*
:[ *fail*
:[ *Bad usage*
|  default, *--json*, junit
:  0
:  0 (1)
:  0 (3)
:  1
:  2
|  nagios
:  0
:  1 (2)
:  3
:  2
:  3
|  npd
:  0
:  0 (1)
:  2
:  1
:  2
|  prometheus
:  0
:  0
:  0
:  0
:  2

The figures in brackets are those with *--strict*.

# OPTIONS

*--format* *line*|*json*|*nagios*|*npd*|*prometheus*|*junit*, *--junit*
	*npd* is for node-problem-detector, and keeps to 80 bytes. *prometheus* has the result, verdicts,
	findings, ports' states and rates, PCIe links, error counters and peer-memory figures; what
	could not be read has no series. In *junit* a warning is a skipped case and an unknown an error.

*-o*, *--output* _FILE_
	Replace _FILE_, whole or not at all, instead of printing. Only *--learn* replaces a file of
	expectations.

*--timeout* _SECONDS_
	Answer within this time. The default is 4, and 600 with *--learn*.

*--test*
	Add the transfers of *gdrctl-test*(1), with 256 KiB each. Starting CUDA takes seconds, so raise
	*--timeout*. If they do not finish, what was found without them still counts. A transfer that
	a limit of the job may have stopped, such as *ulimit -v*, is skipped and not failed.

*--force*
	With *--test*, use GPUs and ports that jobs are using too.

*--learn*
	Write an expectations file that describes this node. A node that fails is refused, and its warnings are shown. With
	*--test* it also measures each path, and asks for 85% of the slowest. It leaves out ports for
	management and storage, and paths that are under 85% of their ceiling or half as fast as another.
	Comments in the file say which, and where the figure came from.

*--expect* _FILE_
	Hold the node to that file; none is read unless it is named. What it lacks is a *fail*; in a container its scope is *process*.

It also takes *--json*, *--strict*, *--ignore*, *--gpu*, *--sysroot* and *--from*; see *gdrctl*(1).

# THE EXPECTATIONS FILE

A line is _key_ *=* _value_, and *#* starts a comment. Every line is optional. A figure is a minimum,
lines of one key at different rates, widths or distances add up, and a version must match exactly.

```
gpus = 8
nics = 10                  # RDMA devices, without virtual functions
ports = 8 at 400 Gb/s      # with a link; "ports = 8" takes any rate
ports = 2 at 100 Gb/s      # and two more
gpu_links = 8 at x16
nic_links = 10 at x16
distances = 8 at PIX       # GPUs with a NIC that near
peermem = yes              # "no" asks for nothing
dmabuf = yes
kernel = 6.8.0-60-generic
gpu_driver = 570.172.08, 570.195.03
firmware = 28.43.1014
min_gbps = 340             # checked only with --test
```

A rate may be written as _400_, _400G_, _400Gbps_, _400 Gbit/s_ or _400000 Mb/s_. A port that waits for
a subnet manager has its link. *gpu_driver* is NVIDIA's version, or amdgpu's on a node with only AMD's
GPUs. *min_gbps* does not apply to ports for management and storage.

A line with a mistake is reported, and the result is at best *unknown*; the other lines still apply. If
two lines say the same kind of thing, a node that meets either passes. The file may be 64 KiB at most.

# JSON

*result*, *summary*, *problems*, *verdict* and *findings*; with *--test*, *results* too.

# EXAMPLE

```
gdrctl check --learn -o /etc/gdr/expect
clush -b -a gdrctl check --expect /etc/gdr/expect
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
