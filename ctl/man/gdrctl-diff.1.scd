gdrctl-diff(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-diff - show what has changed on a node, and whether it is a regression

# SYNOPSIS

*gdrctl diff* [_OPTION_...] _A_ [_B_]

# DESCRIPTION

Compares the snapshot _A_ with the snapshot _B_, or with this node. These are regressions:

- a GPU, NIC, drive, RDMA device or active port that has gone;
- a way to register GPU memory, a mount's direct route for GPUDirect Storage, or a P2PDMA verdict that is lost;
- a narrower or slower PCIe link, a slower port, or a longer path to a GPU's NIC;
- ACS redirect or the IOMMU that is now in the way;
- a new *warn* or *fail* finding;
- a transfer that no longer passes, or is slower beyond the tolerance.

Everything else is a change: versions, names, addresses, settings and improvements. Counters, a GPU's
link speed and virtual functions are ignored. The speed of Soft-RoCE is only ever a change.

Devices are matched by GUID or UUID, then by their place in the PCI tree and their model, then by
name. So a renamed NIC, a renumbered bus and a replaced card are changes. A redacted snapshot is
matched by place, and its addresses, mounts and kernel parameters are not compared.

Take both sides in the same way. A fact that was known and can no longer be read, such as a P2PDMA
verdict without gdr.ko or ACS without root, is *unknown*.

# OPTIONS

*--test*
	Run transfers on this node, to compare with those that *snapshot --test* saved.

*--force*
	With *--test*, use GPUs and ports that jobs are using too.

*--tolerance* _PERCENT_
	How far bandwidth may fall (10).

*--latency-tolerance* _PERCENT_
	How far latency may rise (25).

*--junit*
	Print JUnit XML: a failure for each regression, and an error for each unknown.

*--ignore* _ID_
	Take this finding for a mere change. May be repeated. Where a finding of *status* stood for a
	regression, that is then reported under its own id, as *pcie.acs-returned* is for
	*pcie.acs-redirect*: give both to accept it.

# JSON

*regressions*, *unknown* and *changes* are lists with *subject*, *what*, *before* and *after*.
*findings* has one for each cause.

# EXIT STATUS

1 on a regression; 3 if there is none, but a deciding fact can no longer be read; 2 if a file is no
snapshot.

# FILES

_/var/lib/gdr/baseline.json_
	What _gdr-baseline.service_ compares each boot with, if that unit is enabled.

# EXAMPLE

	sudo gdrctl diff before.json --test

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
