gdrctl-nccl(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-nccl - predict what NCCL will do on this node

# SYNOPSIS

*gdrctl nccl* [*--suggest* [*-o* _FILE_]|*--log* _FILE_] [_OPTION_...]

# DESCRIPTION

With no job running, it tells whether NCCL will use IB or sockets, which ports, which GID on each,
and for each GPU its NIC and whether NCCL will try GPUDirect. Each answer names the setting behind
it, with file and line. That NCCL will try GPUDirect does not mean that it works; the node's verdict
is given apart.

Settings are read as the installed libnccl reads them: the environment, then NCCL_CONF_FILE or
_~/.nccl.conf_, then _/etc/nccl.conf_, with the first definition winning. Where no version is found,
2.30's rules apply. A topology file is honoured. Where a network plugin is installed, the answer is
*unknown* and the exit status 3.

Not predicted: sending through an NVLink peer (PXN), the merging of one card's ports, and which of
several equally near NICs a given job takes.

# OPTIONS

*--log* _FILE_
	Tell instead what an NCCL_DEBUG=INFO log, of up to 256 MiB, says happened. *-* is standard
	input.

*--suggest*
	Print _/etc/nccl.conf_ as it should be on this node. A line loses an *export*, quotes or blanks
	that NCCL would misread. A line that a finding blames becomes a comment, unless you have
	silenced that finding, or it is a list of ports of which one is down. If the file then chooses
	no ports or GID, lines for those are added. Every other line stays byte for byte, passwords
	included. Each change is reported on standard error.

	A snapshot has only the file's settings, and not all their values, so with *--from* the output
	names the lines that you must copy.

*-o*, *--output* _FILE_
	With *--suggest*, write there. If _FILE_ is an existing nccl.conf, such as a user's own, it is the
	file that is corrected. Its old contents are kept in _FILE_.bak, or _FILE_.2.bak and so on. Do not use the shell's *>*
	on nccl.conf: it empties the file before gdrctl can read it.

The others are described in *gdrctl*(1). *-v* lists every setting. The value of one that gdr does
not know is shown as *[hidden]*, unless it is a number or a boolean.

# JSON

A *setting* has *name*, *value*, *file* and *line*; the last two are null for the environment.
Beside *verdict*, *module* and *findings*:

*nccl*
	*version*, *library*, *topology_file*, *settings* (those in force), *hca* (a setting),
	*transport* (*name*: IB, Socket, none or unknown), *ports* (*device*, *port*, *gid_index*,
	*gid*) and *gpus* (*pci*, *nic*, *path*, *tries_gpudirect*). The last three each have a
	*reason* and a *setting*.

*log*
	With *--log*: *version*, *transport*, *ports*, *gpudirect*, *channels*, *settings*, *warnings*.

*nccl_conf*
	With *--suggest*: the lines.

# EXAMPLE

	sudo gdrctl nccl --pid 4242++
sudo gdrctl nccl --suggest -o /etc/nccl.conf

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
