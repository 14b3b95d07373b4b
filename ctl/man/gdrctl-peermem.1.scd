gdrctl-peermem(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-peermem - diagnose, trace and test peer-memory clients such as nvidia-peermem

# SYNOPSIS

*gdrctl peermem status* [_OPTION_...]

*gdrctl peermem why* [_OPTION_...] [_MODULE_]

*gdrctl peermem trace* [_OPTION_...] [*--* _COMMAND_ [_ARGUMENT_...]]

*gdrctl peermem test* [_OPTION_...] [_GPU_]

# DESCRIPTION

A peer-memory client is a kernel module, such as nvidia-peermem, that lets *ibv_reg_mr*(3) register
GPU memory. It plugs into the RDMA core's peer-memory API.

# STATUS

*peermem status* shows the module that exports the API. It then lists each client's name, version
and module, with these counters:

*LIVE*, *TOTAL*
	The regions that are registered now and in total, with their size.

*FAILED*
	The regions that the client failed to pin or map.

*DECLINED*
	The addresses that the client did not claim.

*INVALIDATED*
	The regions that the client invalidated.

The counters come from _memory_peers_ in _/sys/kernel/mm_, _/sys/kernel_ or _/sys_, which newer kernels
lack, or from a running
*peermem trace*. A trace counts from its own start, and per module rather than per client. Without
either source, the counters are unknown.

gdrctl recognises nvidia-peermem, nv_peer_mem and amdgpu. It finds any other client that loaded
after gdr.ko, whose installed module file imports the API, or that _/sys/kernel/mm/memory_peers_
lists. As root and with gdr.ko, it also searches the variables of the modules that link to the API's
exporter for a table of callbacks. That needs CONFIG_KALLSYMS_ALL.

A module that may be a client, and could not be searched, is named. If it is the only candidate, the
client is *unknown*, and the exit status is 3.

# WHY

*peermem why* shows the first problem that prevents _MODULE_ from loading, the error that
*modprobe*(8) will print, and the fix. The default is nvidia-peermem. It does the same for gdr.ko. It
reads installed module files through libkmod, and loads no module.

The possible causes are the findings *peermem.not-loaded*, *not-installed*, *no-api*, *stub*,
*symbol-version*, *unknown-symbol*, *other-kernel*, *driver-mismatch*, *bad-parameter*,
*blacklisted*, *conflict*, *unsigned*, *unsupported* (on SLES), *init-failed* and *unknown*. All
these ids start with "peermem.". For nvidia-peermem, each is a *fail* only if dma-buf does not work
either. For another _MODULE_ it always is. If that module is loaded, and gdrctl finds no client in it,
the exit status is 3.

If a rebuild would repeat the error because OFED's header tree is missing, does not match the
installed OFED, or is left over from a removed one, the finding names the tree and deals with it
first. If only the older nv_peer_mem is installed, the fix loads that module.

The kernel's own symbols are compared only if its headers are installed. *gdrctl status* reports the
same cause, but it decompresses the GPU driver's large module file only if the versions differ.

# TRACE

*peermem trace* prints a line when any client's callback returns. The line shows the start time, the
process, the registration's number, the callback, its result and its duration. A region that was
registered before the trace started has no number.

The result of *acquire* is *claimed* or *declined*. For a declined address, the trace also shows the
GPU driver's errno.

The trace ends when _COMMAND_ exits or you press Ctrl-C. A summary then shows the failures by cause,
the latency, and the registrations that are still held.

Tracing needs gdr.ko, CAP_SYS_ADMIN, and a kernel with kprobes. The probes exist only while a trace
is running. They follow a client that is unloaded and loaded again.

The clients that *peermem status* finds are probed, and so is one that registers during the trace.
While that trace runs, other traces and *peermem test* see the client too.

*--client* _MODULE_
	Search this module for its callbacks too. Use it for a client that takes the API through
	*symbol_get*(), and so does not link to the exporter. May be repeated.

*--callback* _NAME_*=*_MODULE_*:*_FUNCTION_
	Trace _FUNCTION_ as a callback. Use this where *--client* finds nothing, as for a client
	that allocates its table. May be repeated. _NAME_ is one of:

	- *acquire*, *get_pages*, *dma_map*, *dma_unmap*, *put_pages* or *release*;
	- *revoke*, for the function that the GPU driver calls with the client's context when memory
	  is freed;
	- *invalidate*, for the RDMA core's callback.

*--pid* _PID_
	Show only this process's registrations.

*-D*, *--duration* _SECONDS_
	Stop after this long. If _COMMAND_ is still running, it gets SIGTERM.

*--summary*
	Print only the summary.

*-v*, *--verbose*
	Also show each call to NVIDIA's driver, as *gpu_pin*, *gpu_unpin*, *gpu_map*, *gpu_unmap* or
	*gpu_free*. These lines have no registration number. They appear before the callback that made
	the call.

The exit status is 1 if a registration or _COMMAND_ failed. It is 3 if the trace missed calls, if
nothing could be traced, or if it saw no attempt while a possible client was not traced.

# TEST

*peermem test* runs each case below in its own process, on _GPU_ or on the first idle GPU. It
transfers data into and out of the registered regions, and compares it.

gdr.ko reads what *dma_map* returns for the case's own buffer, before any data moves. After each case,
gdrctl checks that those mappings are gone, and that the process's callbacks were all undone. It also
checks that every pin and mapping in NVIDIA's driver was released. If calls were missed or cannot be
traced, a case that otherwise worked is *unknown*. A failure names the rule that it breaks; see RULES
in *gdrctl-dmabuf*(1).

A faulty client can crash the kernel. Test a new client on a node that you can reboot.

[[ *Case*
:[ *What it registers*
|  aligned
:  1 MiB at a page boundary
|  unaligned
:  Ranges that begin or end inside a page
|  tiny
:  One byte, and two bytes across a page boundary
|  overlapping
:  Two ranges that share pages, one of which is released first
|  vmm
:  Memory from cuMemCreate; only for CUDA
|  repeated, threaded
:  A region 64 times, from one thread or from four; then once more, with a transfer
|  freed
:  A region whose memory is then freed
|  fork
:  A region that is used after a child process has started and exited
|  killed
:  A region whose process is then killed
|  latency
:  64 KiB to 64 MiB, up to a quarter of BAR1
|  largest
:  Larger and larger buffers, until one fails

In *freed*, the client must invalidate the region if it gave NVIDIA's driver a callback, if it was seen
to register for invalidation, or with *--invalidating*. A client that pins persistently need not.
Either way, gdrctl then fills new buffers, and the NIC must not find their data in the old region.
*latency* reports the median of five runs, which includes the cost of the probes.

*-d*, *--ib-dev* _DEVICE_
	Use this device instead of the GPU's nearest.

*--case* _NAME_,...
	Run only these cases. May be repeated.

*--no-skips*
	Exit with 3 if a case is skipped.

*--exhaust-bar1*
	Also run *largest*. That case takes GPU memory and BAR1 space away from other jobs.

*--invalidating*
	Require the client to invalidate a region when its memory is freed. You need this only if the
	trace cannot tell whether the client should.

*--client* _MODULE_, *--callback* _NAME_*=*_MODULE_*:*_FUNCTION_
	The same as for *peermem trace*.

*--memory-plugin* _LIBRARY_, *--mmap* _FILE_, *--mmap-offset* _BYTES_, *--dmabuf-fd* _N_, *--dmabuf-offset* _BYTES_
	Test a device that CUDA and HIP do not drive. See YOUR OWN MEMORY in *gdrctl-test*(1).

*--timeout* _SECONDS_
	The time limit for each step. The default is 30.

*--force*
	Use a GPU even if another process is using it.

*--junit*
	Print JUnit XML. An unknown case is an *error*.

The exit status is 1 if a case failed. It is 3 if a case is unknown, or if all were skipped.

# JSON

*peermem status* and *peermem why* print *findings* and *peermem*. *peermem* has *api*, *exporter*,
*clients* (module names), *failed*, *undecided*, *details* (an object for each client) and
*nvidia_peermem*, or *module* if you named another. Those two have *state*, *file*, *modprobe_errno*
and *certain*. *certain* is false if relevant information could not be read.

*peermem trace* prints one object per line, and sends _COMMAND_'s output to standard error. Each
object has *time* and *event*. The event is a callback's name, *probes*, *lost* or *summary*. A
callback has *registration*, *pid*, *process*, *module*, *result*, *duration_ns*, *address* and
*size_bytes*. It may also have *nic*, *gpu_errno* and *cause* (no-client, gpu-refused, bar1-full,
pin-failed or map-failed).

*peermem test* prints *gpu*, *source*, *device*, *modules*, *traced*, *unmap_checked*, *cases*, *latency*
and *largest_bytes*. A case has *case*, *result*, *reason*, *rule*, *registrations* and
*verified_bytes*.

# EXAMPLES

Find out why nvidia-peermem is not loaded:

```
$ gdrctl peermem why
API:     exported by ib_uverbs
Loaded:  no client

fail     peermem.not-loaded: nvidia-peermem is installed, but ...
...
  fix:   Load the module. The second command also loads it ...
           modprobe nvidia-peermem
           echo nvidia-peermem > /etc/modules-load.d/...
```

Trace a test program that registers GPU memory once:

```
$ sudo gdrctl peermem trace -- register 1
gdrctl: tracing nvidia_peermem
... register[150] #1   acquire    0x600000000000 64 KiB: claimed, ...
... register[150] #1   get_pages  ok, 47.3 us
... register[150] #1   dma_map    labnic0: ok, 223 us
... register[150] #1   dma_unmap  labnic0: ok, 297 us
... register[150] #1   put_pages  ok, 43.5 us
... register[150] #1   release    ok, 23.7 us
...
1 attempt: 1 registered (64 KiB), 0 invalidations
...
0 registrations from this trace still held
```

Run three of the conformance cases:

```
$ sudo gdrctl peermem test --case aligned --case tiny ...
GPU0 via labnic0/1, client nvidia_peermem

CASE     RESULT  REGISTRATIONS  VERIFIED
aligned  pass                1     2 MiB
tiny     pass                2       6 B
freed    pass                1     2 MiB

pass     freed: the client invalidated the region
```

Load your own client during a trace, so that it is probed automatically, and test it:

```
sudo gdrctl peermem trace -- \\
    sh -c 'insmod my_client.ko && gdrctl peermem test'
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
