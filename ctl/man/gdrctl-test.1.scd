gdrctl-test(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-test - prove RDMA and GPUDirect RDMA with verified transfers

# SYNOPSIS

*gdrctl test* [_OPTION_...]

# DESCRIPTION

Runs RDMA write, read and send between two RC queue pairs of each active port. It uses host memory
first, then each GPU's memory through its nearest NIC, by peermem (*ibv_reg_mr*) and by dma-buf
(*ibv_reg_dmabuf_mr*). Source and destination are both in the memory that a result names. The data
stays inside the NIC, so this says nothing about the cable or the switch.

The destination is poisoned first and every byte is compared. A mismatch gives its offset, and
whether the data is missing, shifted, stale or has a flipped bit. Any other failure gives its step:
open, allocate, export, register, connect, complete or release. Transfers run in a child process,
so a driver that hangs or crashes costs one path.

A way to register GPU memory that the node does not offer is a *skip* while the other way passes.
Also skipped are GPUs that another process uses, GPUs that CUDA does not know (AMD's among them),
iWARP ports, and devices without RC such as EFA. A pass on Soft-RoCE is no proof of GPUDirect.

# GDRCOPY

After the transfers, gdrcopy pins and maps 128 KiB of each GPU's memory, and the CPU copies to and
from it. CUDA is the other end of both copies, and every byte is compared. This is a *skip* without
_libgdrapi.so.2_ or _/dev/gdrdrv_, and on a GPU that another process uses.

No NIC takes part, so the result is shown apart. It is no proof of RDMA, and neither the verdicts
nor the exit status depend on it.

# OPTIONS

*-d*, *--ib-dev* _DEVICE_
	Test only this device and the GPUs nearest to it. May be repeated.

*-s*, *--size* _BYTES_
	Bytes for each transfer; K, M and G are powers of 1024. The default is 4M, or less if the
	locked-memory limit is too low for that.

*--timeout* _SECONDS_
	The time limit of each step. The default is 30.

*--bandwidth*
	Also run RDMA writes for 1.5 s on each path that passes, and judge the rate against its
	ceiling as *gdrctl-bw*(1) does. JSON then has that page's *bandwidth* key.

*--threshold* _PERCENT_
	Warn under this share of the ceiling. The default is 85.

*--trace*
	Trace the peer-memory clients meanwhile, and name the step and the cause of a refused
	registration: no client, the GPU driver refused, BAR1 is full, or the mapping for this NIC
	failed. Needs gdr.ko and CAP_SYS_ADMIN. *--callback* is as in *gdrctl-peermem*(1).

*--force*
	Use GPUs that other processes are using, and put *--bandwidth* or more than 4M on ports that
	carry traffic. Without NVML, only processes that _/proc_ shows to this user are noticed.

# JSON

Beside *verdict*, *module* and *findings*:

*verified*
	*rdma*: a transfer passed, and none from host memory failed. *gpudirect*: every GPU that
	was tried passed by at least one way, on a hardware NIC.

*results*
	One for each port, memory and operation: *device*, *port*, *software*, *gpu*, *memory* (host,
	peermem or dmabuf), *op*, *result* (pass, fail or skip) and *verified_bytes*. A pass has
	*gbps*, which is no benchmark; the others have *reason*. A failure has *step* and, where they
	apply, *errno*, *completion_status* and *offset_bytes*.

*gdrcopy*
	One for each GPU: *gpu*, *result* and *verified_bytes*. A skip or a failure has *reason*, and
	a failure has *step*: open, allocate, pin, map, copy or release.

# EXAMPLE

	sudo gdrctl test -d mlx5_0

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
