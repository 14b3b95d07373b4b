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

It prints a line for each, with *pass*, *fail*, *unknown* or *skip* and any finding above *info*.
If a job is using a GPU or a port, all are skipped. Nothing crosses the
cable.

The last steps run the drivers in unusual ways, so use a drained node that can be rebooted. The file
is saved whole after each step; if the node goes down, it shows how far it got.

The file is a snapshot, which *--from* replays, with each command's JSON in *steps*. It is redacted as
*gdrctl-snapshot*(1) describes; in the steps every path is left out, and so is the text of findings
that the snapshot can replay. Read it before you send it.

It judges nothing, and exits with 0 whenever it could write.

# OPTIONS

*-o*, *--output* _FILE_
	Write there instead of to _gdr-bundle.json_.

*--overwrite*
	Replace that file even if it is neither a bundle nor a snapshot that *gdrctl-snapshot*(1) would
	replace.

*--gds* _DIR_
	Also try GPUDirect Storage, on temporary files of up to 256 MiB in _DIR_.

*--timeout* _SECONDS_
	Kill a step after this long, and call it failed. The default is 900.

*--force*
	Test a node that jobs are using too.

# EXAMPLE

	sudo modprobe gdr++
sudo gdrctl bundle --gds /scratch

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
