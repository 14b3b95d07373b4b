gdrctl-snapshot(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-snapshot - save a node's facts

# SYNOPSIS

*gdrctl snapshot* [_OPTION_...] [_FILE_]

# DESCRIPTION

Writes everything that the passive commands read as one JSON object, to standard output or to
_FILE_. *--from* _FILE_ then gives the same findings on any machine, and *gdrctl-diff*(1) compares it.
Run it as root with gdr.ko loaded to have all the facts. It judges nothing, and exits with 0 whenever
it could write. Later releases read it. The format is in _snapshots.md_ among gdr's documents.

The site file's silences are saved. Of the environment, only the variables that bear on NCCL, UCX,
verbs, CUDA and cuFile are, and none whose name suggests a secret. *--pid*, *--gpu* and *--nccl-version* apply when it is taken, and not when
it is replayed.

# OPTIONS

*-o*, *--output* _FILE_
	Write there, whole or not at all. A file that is there is replaced.

*--test*
	Also run the transfers of *gdrctl-test*(1), and measure each path's write bandwidth and read
	latency. *report --from* shows them, and *diff* compares them.

*--force*
	With *--test*, use GPUs and ports that jobs are using too.

*--redact*
	Make it fit for a public bug report. This host's names, GUIDs, UUIDs, the names of signing keys,
	folders outside the system's own, and the servers and options of mounts are replaced, and most
	of the kernel's command line is left out. IP addresses and LIDs become others that stand in the
	same relation to each other; an IPv4 address keeps its first byte. Device models, versions and
	the other values of NCCL's settings stay, so read it if those are confidential. It also redacts a file given with *--from*.

# EXAMPLE

	sudo gdrctl snapshot --redact -o node.json++
gdrctl status --from node.json

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
