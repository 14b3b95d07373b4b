gdrctl-nccl(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-nccl - predict what NCCL will do on this node

# SYNOPSIS

*gdrctl nccl* [*--suggest*|*--log* _FILE_] [_OPTION_...]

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
	Print an nccl.conf for this node. Settings that it cannot derive, such as the traffic class,
	are kept from the present files. A comment gives the reason for each one that is not.

The others are described in *gdrctl*(1). *-v* lists every setting.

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

	sudo gdrctl nccl --pid 4242

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
