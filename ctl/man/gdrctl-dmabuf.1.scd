gdrctl-dmabuf(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-dmabuf - check where a NIC maps a dma-buf, and test its exporter

# SYNOPSIS

*gdrctl dmabuf* [_OPTION_...] [_GPU_...]

*gdrctl dmabuf test* [_OPTION_...] [_GPU_]

# DESCRIPTION

An exporting driver can silently move a dma-buf from the GPU to system memory, where transfers still
succeed. *dmabuf* detects this. It creates a dma-buf, and asks gdr.ko to attach and map it as a NIC
would. To read an IOMMU's tables safely, gdr.ko stops all other CPUs for a moment.

The output shows the exporter, the number of segments, and whether the addresses are bus addresses
or IOVAs. It also shows whether they point to the device's BAR or to system memory. If the mapping
was refused, it shows the step that failed.

By default *dmabuf* maps a buffer on each idle GPU for that GPU's nearest rail, or for that NIC's
Data Direct function if it has one. Name a _GPU_ by its label, index or PCI address.

A mapping is *unreachable* if the driver returns physical BAR addresses while an IOMMU translates
the NIC's DMA. Such addresses work only if both devices are under one switch, and ACS on that switch
does not redirect the NIC's requests. A virtual machine cannot see the real switches. The result
there is therefore *unknown*, unless the NIC is emulated.

The result *mapped* does not prove that the mapping is writable or has the right offset. Use
*gdrctl-test*(1) to check that.

On Grace, Linux counts GPU memory as system memory. A mapping in system memory is therefore not a
finding there.

*dmabuf* transfers no data, and releases everything afterwards. It maps only its own buffer, never a
job's. It needs gdr.ko and CAP_SYS_ADMIN. The NIC must be bound to a driver other than vfio. The
exporter has five seconds to respond.

# OPTIONS

*-d*, *--ib-dev* _DEVICE_
	Map for this RDMA device, or for the PCI function at this address. May be repeated. For a
	software device, gdrctl uses the NIC behind its network interface.

*--vfio* _BDF_
	Map a BAR of this PCI function. *This resets the device.* The function must be bound to vfio-pci
	and not in use. The kernel needs CONFIG_VFIO_PCI_DMABUF.

*--bar* _N_
	With *--vfio*, the BAR to map. The default is the largest.

*--udmabuf*
	Map system memory from _/dev/udmabuf_, for comparison.

*--memory-plugin* _LIBRARY_, *--mmap* _FILE_, *--mmap-offset* _BYTES_, *--dmabuf-fd* _N_, *--dmabuf-offset* _BYTES_
	Map memory of your own. An inherited dma-buf is mapped whole, and no device may be using it.
	A mapped file alone has no dma-buf, and is skipped. See YOUR OWN MEMORY in *gdrctl-test*(1).

*-s*, *--size* _BYTES_
	The buffer size. The default is 2M, and the maximum is 64M.

*--force*
	Use GPUs even if other processes are using them.

*-v*, *--verbose*
	List the first 16 segments, and how the IOMMU translates each.

# EXIT STATUS

*1*
	A mapping is unreachable, or it was refused and that GPU cannot use peermem instead.

*3*
	A mapping is unknown, or all were skipped.

A buffer that moved to system memory is a warning.

# TEST

*dmabuf test* is a conformance suite for an exporter. It runs each case in its own process, on _GPU_,
on the first idle GPU, or on memory of your own. A faulty exporter can crash the kernel, so use a node
that you can reboot.

[[ *Case*
:[ *What it does*
|  dynamic, pinned, revocable
:  gdr.ko maps the buffer as that kind of importer would
|  aligned, unaligned, tiny
:  Transfers through ranges from one byte to 1 MiB, at odd offsets
|  end
:  A range that ends with the buffer
|  overlapping, threaded
:  Ranges that share pages; 64 registrations from four threads
|  closed
:  Transfers after the descriptor is closed
|  freed
:  Frees the buffer under traffic, and fills new ones
|  moved, revoked
:  Calls the plug-in's *move* or *revoke* under traffic
|  killed
:  Kills the exporting process while it and another use the buffer

A *dynamic* importer, such as mlx5 with on-demand paging, drops its mapping when asked and maps again.
A *pinned* one never lets go. A *revocable* one pins, but lets go for good when asked; it needs Linux
7. These three cases say what the importer gets: the BAR, system memory, or a refusal. An exporter may
refuse a kind of importer, which is a skip. It may give system memory to a pinned or a revocable one.
For a dynamic one that is a skip if the exporter turned peer-to-peer off or the kernel lacks
CONFIG_DMABUF_MOVE_NOTIFY, and else a failure. Without gdr.ko and CAP_SYS_ADMIN the three are
*unknown*.

The other cases use verbs, and so the kind of importer that the NIC's driver is. If that pins the
buffer, *moved* and *revoked* may be refused, and are then skipped. *closed*, *freed* and *killed*
are skipped for an inherited dma-buf.

*--case* _NAME_,...
	Run only these cases. May be repeated.

*--no-skips*
	Exit with 3 if a case is skipped.

*--junit*
	Print JUnit XML. An unknown case is an *error*.

*--timeout* _SECONDS_
	The time limit for each step. The default is 30.

It also takes *-d*, *--force* and the options for memory of your own. The exit status is 1 if a case
failed. It is 3 if a case is unknown, or if no data was moved.

# RULES

Each failure of *dmabuf test* or *peermem test* names one of these.

[[ *Rule*
:[ *What a driver must do*
|  register
:  Let any range of its memory be registered
|  data
:  Show the NIC and the device the same bytes at each offset
|  coverage
:  Map the whole range
|  location
:  Map its own BAR, through the DMA API
|  unmap
:  Remove a mapping when it is unmapped
|  balance
:  Release each pin and mapping with its region
|  lifetime
:  Not reuse memory while a NIC can reach it
|  revoke
:  Tell the NIC's driver before it takes memory away
|  move
:  Keep the data in a move, and leave no importer at the old place
|  return
:  Neither hang nor crash

In *dmabuf test*, only the three importers' cases check *coverage*, *location* and *unmap*.

*unmap* is checked by asking the IOMMU whether an address still leads to the same physical page. So it
needs an IOMMU that translates the NIC's DMA, and the output says when there is none. With an Arm SMMU
v1 or v2 it is *unknown*. *location* needs to know the device: name it with *--gpu*. On Grace, system
memory counts as the GPU's.

# JSON

The object has *findings* and *mappings*. Each mapping has *source*, *provider*, *nic*, *exporter*,
*size_bytes* and *result* (mapped, unreachable, refused, unknown or skip).

A mapped or unreachable one also has *addresses* (bus, iova or mixed), *memory* (bar, system, other,
unknown or mixed), *bar_bytes*, *system_bytes*, *nr_segments*, *segments*, *translated* and
*peer2peer*.

Every result except mapped comes with *step*, *errno* and *reason*.

*dmabuf test* prints *gpu*, *source*, *device*, *exporter*, *unmap_checked* and *cases*. A case has
*case*, *result*, *reason*, *rule*, *registrations* and *verified_bytes*. An importer's case also has
*gets*: bar, system, other, mixed, unknown or refused.

# EXAMPLE

In this virtual machine, *--gpu* makes an emulated device the GPU:

```
$ sudo gdrctl dmabuf --gpu 03:00.0
BUFFER            EXPORTER  RESULT  ...  ADDRESSES  MEMORY
GPU0 for labnic0  nvidia    mapped  ...  iova       the device's BAR
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
