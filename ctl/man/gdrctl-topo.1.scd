gdrctl-topo(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-topo - show how far GPUs, RDMA NICs and NVMe drives are from each other

# SYNOPSIS

*gdrctl topo* [*--tree* | *--svg*] [*--json*] [*--gpu* _BDF_] [*--sysroot* _DIR_|*--from* _FILE_]

# DESCRIPTION

Prints the matrix of *nvidia-smi topo -mp*, without nvidia-smi. NVLink is not shown, and neither is
a virtual function whose parent is visible. The NIC under a Soft-RoCE device is included.

*PIX*
	Under one switch, or two functions of one card.

*PXB*
	Under nested switches.

*PHB*
	On one root bus.

*NODE*
	On two root buses of one NUMA node.

*SYS*
	On different NUMA nodes.

With *gdr.ko* a second matrix gives the kernel's own answer, from *pci_p2pdma_distance*(). *yes*
does not mean that traffic avoids the host bridge, and *no* does not bind NVIDIA's driver, which
never asks. A kernel without CONFIG_PCI_P2PDMA gives *not built*.

The exit status is 3 if a pair's class cannot be told.

# OPTIONS

*--tree*
	Show the PCI tree above those devices, with each link, payload size and ACS control. An idle
	GPU lowers its link speed.

*--svg*
	Print that tree as an SVG picture: GPUs, NICs, drives, switches and link speeds. A function
	that is the subject of a *warn* or *fail* finding of *gdrctl status* is outlined, with the hop
	above it, and has the finding's id beneath it. Findings do not change the exit status.

# JSON

*pairs*
	Every unordered pair once: *a*, *b*, *path*, *p2pdma* (yes, no, not-built or unknown) and,
	with yes, *p2pdma_distance*.

*functions*
	The tree: *pci*, *kind*, *name*, *parent*, *numa_node*, *speed_mts*, *width*,
	*max_speed_mts*, *max_width*, *payload_bytes*, *iommu*, and *acs*: the control bits that are
	set, or off, absent or unknown.

# EXAMPLE

	sudo gdrctl topo --tree

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
