gdrctl-status(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-status - show the node, and whether RDMA and GPUDirect work on it

# SYNOPSIS

*gdrctl status* [*-v*] [*--strict*] [*--json*] [*--gpu* _BDF_] [*--sysroot* _DIR_]

# DESCRIPTION

Shows the system and its drivers, the GPUs, the RDMA ports, the two ways to register GPU memory,
the findings and the verdicts. It only reads: it creates no CUDA context and loads no module.

A GPU's nearest NIC is an active one if there is any, and hardware before software; then the
nearest by PCIe class, then the fastest. Equal ports are shared out among the GPUs. Virtual
functions are counted beside their parent, and listed with *-v*.

Without root, ACS cannot be read, and GPUDirect is *unknown* wherever a switch joins a GPU and a
NIC. Without *gdr.ko*, the kernel's P2PDMA verdicts and each device's DMA function are not seen.

The options are described in *gdrctl*(1).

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

# EXAMPLE

	sudo gdrctl status --json | jq .verdict
