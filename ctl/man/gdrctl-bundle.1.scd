gdrctl-bundle(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-bundle - run every test on this node, and save a redacted file to send

# SYNOPSIS

*gdrctl bundle* [*-o* _FILE_] [*--gds* _DIR_] [*--force*]

# DESCRIPTION

This is how to tell gdr's developers what it does on your hardware. It takes
*snapshot --test --redact*, and then runs these, each in a process of its own:

- *test --bandwidth*;
- *bw* and *lat* of each operation in loopback, and *bw* from GPU memory by peermem and by dma-buf;
- *gds verify* and *gds bench*, with *--gds*;
- *test --trace* and *dmabuf*, if gdr.ko is loaded;
- *peermem test*.

It prints a line for each: *pass*, *fail*, *unknown*, or *skip* with the reason. Nothing crosses the
cable.

The last steps run the drivers in unusual ways, so use a drained node that can be rebooted. The file
is saved whole after each step; if the node goes down, it shows how far it got.

The file is a snapshot, which *--from* replays, with each command's JSON in *steps*. It is redacted as
*gdrctl-snapshot*(1) describes, and _DIR_ is left out. Read it before you send it.

It judges nothing, and exits with 0 whenever it could write.

# OPTIONS

*-o*, *--output* _FILE_
	Write there instead of to _gdr-bundle.json_.

*--gds* _DIR_
	Also try GPUDirect Storage, on temporary files of up to 256 MiB in _DIR_.

*--force*
	Use GPUs and ports that jobs are using too.

# EXAMPLE

	sudo modprobe gdr++
sudo gdrctl bundle --gds /scratch
