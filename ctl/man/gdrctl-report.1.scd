gdrctl-report(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-report - write the diagnosis as a document to hand to someone

# SYNOPSIS

*gdrctl report* [*-o* _FILE_] [*--test* [*--force*]] [*--redact*] [*--json*] [*--strict*]
\[*--gpu* _BDF_] [*--sysroot* _DIR_|*--from* _FILE_]

# DESCRIPTION

Writes _report_gpu_direct_rdma.md_ in the current directory, whole or not at all. It holds the date,
the conclusion, the findings, system and driver versions, GPUs and NICs as *lspci*(8) names them, a
summary of the GPUs, the matrix of *gdrctl-topo*(1), and each RDMA device.

Devices are described under *ibv_devinfo*(1)'s field names, from what *gdrctl status* reads, so a
sysroot will do. A field that was not read is *unknown*. Limits that only verbs can tell are left
out, and so are virtual functions without an active port.

The conclusion is the GPUDirect verdict:

[[ *Conclusion*
:[ *Verdict*
|  yes
:  ready
|  yes, but degraded
:  degraded
|  needs configuration
:  needs-configuration
|  no
:  unsupported
|  unknown
:  unknown

On Soft-RoCE the report says that it is a simulation.

The exit status is that of *gdrctl status*, or with *--test* that of *gdrctl test*. It is 2 if the
file cannot be written.

# OPTIONS

*-o*, *--output* _FILE_
	Write there, or to standard output if _FILE_ is *-*. A name that ends in _.html_ gives one
	page that loads nothing else and has no script. It adds the picture of *gdrctl topo --svg*.

*--test*
	Add the transfers and the gdrcopy check of *gdrctl-test*(1). Refused with *--sysroot*.

*--force*
	With *--test*, use GPUs that other processes are using.

*--redact*
	Make the report from a redacted snapshot, so that it hides all that *gdrctl-snapshot*(1) does,
	in every format and inside findings too. Addresses and GUIDs are numbered, as in *[address-1]*,
	so that equal ones still look equal. PCI addresses, versions and device names stay.

# JSON

*--json* prints one object, and writes the document only if *-o* names a file. It has the keys of
*gdrctl status* and *gdrctl topo*, with *--test* those of *gdrctl test*, and:

*date*
	In UTC, as 2026-01-31T12:00:00Z.

*conclusion*
	As in the table above.

*simulation*
	Whether there is a software RDMA device and no active hardware port.

*redacted*
	Whether *--redact* was given. Each *lid* is then null.

*lspci*
	*pci* and *name* for each GPU and NIC.

# EXAMPLE

	sudo gdrctl report --test --redact -o node.html

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
