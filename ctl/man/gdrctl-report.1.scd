gdrctl-report(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-report - write the diagnosis as a Markdown or HTML report to share

# SYNOPSIS

*gdrctl report* [*-o* _FILE_] [*--test* [*--force*]] [*--redact*] [*--json*] [*--strict*]
\[*--gpu* _BDF_] [*--sysroot* _DIR_|*--from* _FILE_]

# DESCRIPTION

*report* writes _report_gpu_direct_rdma.md_ in the current directory, atomically. The report
contains:

- the date, the conclusion and the findings;
- system and driver versions;
- GPUs and NICs as *lspci*(8) names them, and a summary of the GPUs;
- the matrix of *gdrctl-topo*(1);
- the details of each RDMA device.

The device details use the field names of *ibv_devinfo*(1). They come from the same data as
*gdrctl status*, so they work with *--sysroot* too. A field that was not read is *unknown*. The
report omits device limits that only the verbs API provides, and virtual functions without an active
port.

The conclusion is the GPUDirect verdict in other words:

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

Any conclusion other than yes comes with its reason. On Soft-RoCE, the report says that RDMA is a
simulation.

The exit status is the same as for *gdrctl status*, or with *--test* as for *gdrctl test*. It is 2
if the file cannot be written.

# OPTIONS

*-o*, *--output* _FILE_
	Write to _FILE_, or to standard output if _FILE_ is *-*. If the name ends in _.html_, the
	report is one self-contained HTML page without scripts. That page also has the picture from
	*gdrctl topo --svg*.

*--test*
	Also run the transfers and the gdrcopy check of *gdrctl-test*(1). Not available with
	*--sysroot*.

*--force*
	With *--test*, use GPUs even if other processes are using them.

*--redact*
	Hide the same information as *snapshot --redact*; see *gdrctl-snapshot*(1). The report is made
	from a redacted snapshot, so this covers every format and the text of findings. Addresses and
	GUIDs become numbered pseudonyms such as *[address-1]*, so equal values still look equal. PCI
	addresses, versions and device names are kept.

# JSON

*--json* prints one object. The report file is then written only if you give *-o*. The object has
the keys of *gdrctl status* and *gdrctl topo*, and with *--test* those of *gdrctl test*. It also
has:

*date*
	The time in UTC, such as 2026-01-31T12:00:00Z.

*conclusion*
	As in the table above.

*simulation*
	True if there is a software RDMA device and no active hardware port.

*redacted*
	True if *--redact* was given. Every *lid* is then null.

*lspci*
	*pci* and *name* for each GPU and NIC.

# EXAMPLES

```
$ sudo gdrctl report
Wrote report_gpu_direct_rdma.md. GPUDirect RDMA: yes
$ cat report_gpu_direct_rdma.md
# GPUDirect RDMA report
...
**GPUDirect RDMA: yes**

**RDMA in host memory: yes**

Findings: 0 fail, 0 warn, 0 unknown, 1 info. No transfers ...
...
```

Write a redacted HTML page that includes test results:

```
sudo gdrctl report --test --redact -o node.html
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
