gdrctl-status(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-status - show the node, and whether RDMA and GPUDirect work on it

# SYNOPSIS

*gdrctl status* [*--watch* _SECONDS_] [_OPTION_...]

# DESCRIPTION

Shows the system and its drivers, the GPUs, the RDMA ports, the two ways to register GPU memory,
the findings and the verdicts. It only reads: it creates no CUDA context and loads no module.

A GPU's nearest NIC is an active one if there is any, and hardware before software; then the
nearest by PCIe class, then the fastest. Equal ports are shared out among the GPUs. Virtual
functions are counted beside their parent, and listed with *-v*.

Without root, ACS cannot be read, and GPUDirect is *unknown* wherever a switch joins a GPU and a
NIC. Without *gdr.ko*, the kernel's P2PDMA verdicts and each device's DMA function are not seen.

A port serves jobs if it is a GPU's nearest under one switch, is named by NCCL_IB_HCA, or is among
the node's fastest. Other ports raise no alarm for their speed or settings.

# OPTIONS

*--watch* _SECONDS_
	Also watch each port for this long, or until Ctrl-C: its Gb/s, retransmits, pause frames,
	congestion notices, link flaps, link errors, and the PCIe errors of the NIC, its GPUs and their
	bridges. Counters are judged by how they rise, never by their totals.

The others are described in *gdrctl*(1).

# JSON

Beside *verdict*, *module* and *findings*:

*system*
	*hostname*, *os*, *kernel*, *arch*, *guest*, *container*, *nvidia_driver*, *nvidia_open*.

*gpus*
	*name*, *pci*, *vendor*, *model*, *driver*, *bar1_bytes*, *nearest_nic* (*device*, *port*,
	*path*), and *peermem* and *dmabuf*, each with *usable* (yes, no or unknown) and *reason*.

*devices*
	*name*, *driver*, *software*, *pci*, *virtual_function_of*, *dma_device*, *firmware*,
	*imports_dmabuf*, *seen_by_module*, and *ports*: *port*, *state*, *physical_state*,
	*link_layer*, *rate_mbps*, *mtu_bytes*, *lid*, *netdev*, *gids*.

*peermem*
	*api* (yes, no or unknown), its *exporter*, the live *clients*, and modules that *failed* to
	start while gdr.ko was loaded.

*watch*
	*elapsed_s*, and *ports*: *device*, *port*, *tx_gbps*, *rx_gbps*, *retransmits*, *pauses*,
	*congestion_notices*, *flaps*, *link_errors*, *pcie_corrected_errors*,
	*pcie_uncorrected_errors*.

# EXAMPLE

	sudo gdrctl status --json | jq .verdict

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
