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
verbs, CUDA and cuFile are. A setting, kernel parameter or mount option that gdr does not know is saved
as *[hidden]*, unless its value is a number or a boolean. *--pid*, *--gpu* and *--nccl-version* apply when it is taken, and not when
it is replayed.

# OPTIONS

*-o*, *--output* _FILE_
	Write there, whole or not at all. A file that is there is replaced only if it is empty, or an
	earlier snapshot of the same host, or if it and the new one are both redacted.

*--overwrite*
	Replace any other file too, except the one given with *--from*.

*--test*
	Also run the transfers of *gdrctl-test*(1), and measure each path's write bandwidth and read
	latency. *report --from* shows them, and *diff* compares them.

*--force*
	With *--test*, use GPUs and ports that jobs are using too.

*--redact*
	Make it fit for a public bug report. Host names, GUIDs, serials and the words that people choose
	in paths, settings and mounts are replaced, and most of the kernel's command line is left out.
	IP addresses and LIDs become others that stand in the same relation to each other, so the
	findings stay the same. Hardware models, versions, and the names of devices, modules and
	settings stay. _security.md_ among gdr's documents has the full list.

	To redact a snapshot that you have, give it with *--from* and name a new file.

# EXAMPLE

	sudo gdrctl snapshot --redact -o node.json++
gdrctl status --from node.json++
gdrctl snapshot --redact --from n17.json -o public.json

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
