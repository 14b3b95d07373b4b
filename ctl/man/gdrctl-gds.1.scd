gdrctl-gds(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-gds - check, verify and measure GPUDirect Storage

# SYNOPSIS

*gdrctl gds check* [_PATH_] [_OPTION_...]

*gdrctl gds verify* _PATH_ [*-d* _GPU_] [*-s* _BYTES_] [*--p2pmem* _BDF_]

*gdrctl gds bench* *-f* _FILE_|*-D* _DIR_ [_OPTION_...]

# ROUTES

*nvidia-fs*
	Direct, through the nvidia_fs module and a storage driver that has its hook.

*p2pdma*
	Direct, by the kernel's own peer-to-peer DMA. cuFile tries it first if _cufile.json_ sets
	*properties.use_pci_p2pdma* and, from libcufile 1.16, a key such as *block.nvme.use_pci_p2pdma*.
	On Grace this is the route that gdscheck calls c2c.

*cpu*
	cuFile's compatibility mode: a copy through host memory, which gives no error.

*none*
	The read fails: there is no GPU, cuFile rejects its configuration, or that forbids the copy.

*unknown*
	A deciding fact could not be read.

# CHECK

For _PATH_, *check* follows the mount through partitions, md and device mapper to its drives. It
gives each drive's nearest GPU, PCI path, ACS, IOMMU group and the kernel's P2PDMA answer (which
needs gdr.ko), then the route and what stands in the way of a direct one. It loads no NVIDIA
library, and writes nothing.

A block device stands for the filesystem on it. *PATH* is the PCIe class of *gdrctl-topo*(1). *ACS*
is *direct* or *redirect* under one switch, and *-* otherwise. *KERNEL P2PDMA* says whether the
kernel would allow it between the two, whatever cuFile is set to do.

The verdict and the exit status are as for *status*; see *gdrctl*(1). A copy through the CPU is a
*fail*, but for ext4 that is in ordered mode without saying so, which is a *warn* (*--strict*).

Without _PATH_ it lists support by type of storage, and each mount on NVMe or on a network
filesystem that cuFile knows. What is wrong with a mount is then only *info* if another mount is
direct, or if the node has neither nvidia-fs nor a _cufile.json_ that asks for P2PDMA. In the list
of types, *no* means not set up on this node, and *-* that there is no such route. The toolkit and
gdscheck are shown if present, and are not needed.

The configuration is _$CUFILE_ENV_PATH_JSON_, else _/etc/cufile.json_, overridden by
*CUFILE_ALLOW_COMPAT_MODE*, *CUFILE_FORCE_COMPAT_MODE* and *CUFILE_USE_PCIP2PDMA*.

*--pid* _PID_
	Judge that job's mounts, devices and environment. _PATH_ is then a path in its container.

*--p2pmem* _BDF_
	Predict *verify --p2pmem*: judge only what the kernel needs.

*-v*, *--verbose*
	Also show the table of storage types, and the bridges on each drive's path.

It also takes *--sysroot*, *--from*, *--strict*, *--ignore* and *--gpu*; see *gdrctl*(1).

# VERIFY

*verify* writes a pattern to a temporary file, reads it into poisoned GPU memory through cuFile and
compares every byte. It then writes another pattern from the GPU and reads that back with plain
calls. cuFile gets a private copy of its configuration that forbids compatibility mode.

The route is confirmed from cuFile's own statistics (libcufile 1.15 and later), or else from
nvidia-fs's counters, which need *rw_stats_enabled=1* and no other user of nvidia-fs. Each direction
comes out as one of these:

*pass*
	The data is right and the route was direct.

*unconfirmed*
	The data is right, and the route could not be told. The exit status is 3.

*fail*
	Wrong data, an error, a hang, or a copy through the CPU. The exit status is 1.

*skip*
	It could not be tried. If that is the read, the exit status is 3.

Unless both pass and jobs would get a direct route too, the findings of *check* follow. They do not
change the exit status.

*-f*, *--file* _FILE_
	Instead of _PATH_. If there is no such file, a temporary one in its directory is used.

*-s*, *--size* _BYTES_
	How much to move each way, a multiple of 4K. The default is 16M, or all of a smaller file.

*--p2pmem* _BDF_
	Use no cuFile and no GPU: do *O_DIRECT* I/O into that PCI function's peer-to-peer memory, such
	as an NVMe drive's controller memory buffer. It needs root and Linux 6.2 with
	*CONFIG_PCI_P2PDMA*. The kernel logs a refused request as an I/O error. An md array with
	redundancy is left alone, since it might drop a drive for that, and so is anything but XFS and ext4.

# BENCH

*bench* takes these of gdsio's options and prints its result line; it has no offsets, ranges of
sizes, batches or asynchronous types. Each thread keeps one request in flight.
Temporary files are filled before the timed run. With *-x 0* the route is confirmed as in *verify*.

For requests of 512 KiB or more, each thread's one or two host buffers take whole 2 MiB transparent
huge pages, so that the kernel need not split a request. *-x 1* and *-x 2* can therefore be faster
than a tool that uses small pages. A NUMA node that has no huge page free borrows another's.

*-f*, *--file* _FILE_
	One file, which the threads share out. A block device can be read.

*-D*, *--directory* _DIR_
	A temporary file for each thread.

*-w*, *--threads* _N_
	1 to 512. The default is 1.

*-s*, *--size* _BYTES_
	The size of each file. The default is 1G, or all of a file that exists.

*-i*, *--io-size* _BYTES_
	The size of a request, a multiple of 4K. The default is 1M.

*-I*, *--io-type* _N_
	0 read, 1 write, 2 random read, 3 random write. A random pass touches each block once.

*-x*, *--xfer-type* _N_
	0 direct to the GPU, 1 CPU only, 2 through pinned host memory to the GPU.

*-T*, *--duration* _SECONDS_
	Run this long, instead of once over the data.

*-n*, *--numa-node* _N_
	Run on that node's CPUs.

*-V*, *--verify*
	Compare every byte afterwards. Writes then fill their buffer each time, which lowers the rate.

*--compare*
	Run all three transfer types, and show throughput, latency, the process's CPU time for each
	request, and the PCIe ceiling of the drives' path. Where the drive is the limit, the rates are
	equal and only the CPU's cost differs.

# VERIFY AND BENCH

Temporary files are unlinked as soon as cuFile has registered them, and removed on a signal before
that; only SIGKILL during that start can leave them, empty, as _.gdrctl-\*_. They may take nine tenths of the free space at most. A file that exists is only read; *verify*
compares it with a plain read, and writes to a temporary file beside it. No block device is written.

*-d*, *--device* _GPU_
	A label, nvidia-smi's index or a PCI address. The default is the idle GPU nearest to the drive.

*--force*
	Pick a GPU that a job is using too.

*--overwrite*
	Write to the named file, destroying what it holds.

*--timeout* _SECONDS_
	How long any one step may take. The default is 60.

# JSON

*check* gives *verdict.gds*, *in_use*, *findings*, *nvidia_fs*, *cufile*, *support*, and *mounts*,
each with its *route*, *layers* and *drives*.

*verify* and *bench* give *findings* and *results*, each with *op*, *transfer*, *result*, *reason*,
*route*, *route_basis* and *verified_bytes*. *bench* adds *gib_per_s*, *latency_us*,
*cpu_us_per_io*, *ceiling_gib_per_s*, *operations* and *elapsed_s*.

# EXAMPLE

```
sudo gdrctl gds check /scratch
gdrctl gds verify /scratch
gdrctl gds bench -D /scratch -w 8 -s 1G -T 10 --compare
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
