gdrctl-preflight(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-preflight - tell whether GPUDirect will survive a reboot into another kernel

# SYNOPSIS

*gdrctl preflight* [_OPTION_...] [_RELEASE_]

# DESCRIPTION

Examines an installed kernel without booting it. By default that is the one that GRUB is set to boot
next, or else the newest; it says which. That is read from _grub.cfg_ and _grubenv_, as GRUB reads it.

It takes the modules that are loaded now among the RDMA stack, NIC and GPU drivers, peer-memory
clients, nvme, nvidia-fs and gdrdrv, and gdr.ko if that is installed. For each it checks:

- that the kernel has it, and if not whether DKMS failed or skipped it;
- that its vermagic, symbols and checksums fit;
- that nvidia-peermem is no stub, and that the RDMA core has its API;
- that it is signed, where that is enforced;
- that OFED and a patched nvme do not give way to the kernel's own.

It also compares the kernel options that GPUDirect rests on. It then prints the commands that repair
it all, in the order in which they must run. A module that would be lost is a *fail*, and gdr.ko a
*warn*.

The kernel's own symbols are compared only where its headers are installed. The initramfs is not
looked into. The shared options are in *gdrctl*(1).

# JSON

*release*, *chosen*, *running*, *modules* (each with *name*, *state*, *file* and *version*),
*findings* and *repair*.

# FILES

_/usr/share/gdr/kernel-hook_
	Runs this after a kernel is installed, and only warns. Link it into _/etc/kernel/postinst.d_ as
	_zz-gdr_, or into _/etc/kernel/install.d_ as _99-gdr.install_.

# EXAMPLE

	sudo gdrctl preflight 6.8.0-60-generic

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
