gdrctl-peermem(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-peermem - see why a peer-memory client does not load, what it does, and whether it is correct

# SYNOPSIS

*gdrctl peermem status*|*why* [_OPTION_...]

*gdrctl peermem trace* [_OPTION_...] [*--* _COMMAND_ [_ARGUMENT_...]]

*gdrctl peermem test* [_OPTION_...] [_GPU_]

A peer-memory client, such as nvidia-peermem, lets *ibv_reg_mr*(3) take GPU memory. The shared
options are in *gdrctl*(1).

# STATUS

Shows the module that exports the API, and each client: its name, version and module; the regions
that are live and in total, with their bytes; those that failed to pin or map; the addresses that it
declined; and invalidations. It knows nvidia-peermem, nv_peer_mem and amdgpu. Another client is
found if it loaded after gdr.ko, if its installed file imports the API, or if
_/sys/kernel/mm/memory_peers_ lists it.

Counts come from that folder, which newer kernels lack, or from a *trace* that is running; those
start with the trace and are for a whole module. Without either they are unknown.

# WHY

Names the first thing that keeps nvidia-peermem from loading, what *modprobe*(8) will say, and the
fix; and the same for gdr.ko. It loads nothing, and reads module files through libkmod. The causes
are the findings *peermem.not-loaded*, *not-installed*, *no-api*, *stub*, *symbol-version*,
*unknown-symbol*, *other-kernel*, *driver-mismatch*, *bad-parameter*, *blacklisted*, *conflict*,
*unsigned*, *init-failed* and *unknown*. Each is a *fail* only where dma-buf does not work either.

Symbols of the kernel itself are compared only where its headers are installed. *gdrctl status*
gives the same cause, but unpacks the GPU driver's large file only where the versions differ.

# TRACE

Prints each callback of every client on the node when it returns: the time at which it began, the
process, the registration's number, the result and the duration. *acquire* answers "mine" or "not
mine". A callback of a region that is older than the trace has no number. When *acquire* declines, the GPU driver's errno is shown. The trace ends with
_COMMAND_, or at Ctrl-C, and a summary follows: failures by cause, latency, and the registrations
that are still held.

It needs gdr.ko, CAP_SYS_ADMIN, and a kernel with kprobes. The probes exist only while someone
traces. They follow a client through unloading and loading. A client that registers during a trace
is probed without being named; while that trace runs, other traces and *peermem test* see it too.

*--callback* _NAME_*=*_MODULE_*:*_FUNCTION_
	Trace a client that registered earlier. _NAME_ is *acquire*, *get_pages*, *dma_map*,
	*dma_unmap*, *put_pages* or *release*; *revoke* for the function that the GPU driver calls
	with the client's context when memory is freed; or *invalidate* for the RDMA core's callback.

*--pid* _PID_
	Only this process's registrations.

*-D*, *--duration* _SECONDS_
	Stop after this long. A _COMMAND_ that still runs gets SIGTERM.

*--summary*
	Print only the summary.

*-v*, *--verbose*
	Also show each call to NVIDIA's driver, as *gpu_pin*, *gpu_unpin*, *gpu_map*, *gpu_unmap* or
	*gpu_free*. They have no number, and come before the callback that made them.

The exit status is 1 if a registration or _COMMAND_ failed, and 3 if calls were missed or nothing
could be traced.

# TEST

Runs each case in a process of its own, on the named GPU or the first idle one. Data is written
into and out of the regions, and compared. Afterwards the trace must show that every callback of
that process, and every pin and mapping in NVIDIA's driver, was undone. If calls were missed, or
cannot be traced, a case that worked is *unknown*.

A faulty client runs in the kernel, and can crash it. Test a new one on a node that can be rebooted.

[[ *Case*
:[ *Registers*
|  aligned
:  1 MiB at a page boundary
|  unaligned
:  Ranges that begin or end inside a page
|  tiny
:  One byte, and two bytes across a page boundary
|  overlapping
:  Two ranges with shared pages; one outlives the other
|  vmm
:  Memory from cuMemCreate
|  repeated, threaded
:  64 times, from one thread or from four; then once more, with a transfer
|  freed
:  A region whose memory is then freed. A client that pinned with a callback, or registered for invalidation, must invalidate it; a persistent one need not
|  fork
:  A region that is used after a child has come and gone
|  killed
:  A region whose process is killed
|  latency
:  64 KiB to 64 MiB, up to a quarter of BAR1; medians of five, with the probes' cost
|  largest
:  Ever larger buffers, until one fails

*-d*, *--ib-dev* _DEVICE_
	Use this device instead of the GPU's nearest.

*--case* _NAME_
	Run only this case. May be repeated.

*--exhaust-bar1*
	Run *largest*, which takes memory and BAR1 from other jobs.

*--invalidating*
	The client promises invalidation. Needed only where the trace cannot tell.

*--timeout* _SECONDS_
	The limit of each step (30).

*--force*
	Use a GPU that another process is using.

*--junit*
	Print JUnit XML. An unknown case is an *error*.

*--callback* is as for *trace*. The exit status is 1 if a case failed, and 3 if one is unknown or all
were skipped.

# JSON

*status* and *why* give *findings* and *peermem*. That has *api*, *exporter*, *clients* (modules),
*failed*, *details* (an object for each client) and *nvidia_peermem*, with *state*, *file*,
*modprobe_errno*, and *certain*, which is false if something that matters could not be read.

*trace* prints an object on each line, with *time* and *event*: a callback's name, *probes*, *lost*,
or *summary*. A callback has *registration*, *pid*, *process*, *module*, *result*, *duration_ns*,
*address*, *size_bytes*, and where they apply *nic*, *gpu_errno* and *cause*: *no-client*,
*gpu-refused*, *bar1-full*, *pin-failed* or *map-failed*. _COMMAND_'s output goes to standard error.

*test* gives *gpu*, *device*, *modules*, *traced*, *cases*, *latency* and *largest_bytes*.

# EXAMPLE

	gdrctl peermem why++
sudo gdrctl peermem trace -- sh -c 'insmod my_client.ko && gdrctl peermem test'

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
