gdrctl-rxe(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-rxe - add or remove a Soft-RoCE device

# SYNOPSIS

*gdrctl rxe add* [_NETDEV_] [*--name* _NAME_] [*--json*]

*gdrctl rxe del* [_DEVICE_|_NETDEV_] [*--json*]

# DESCRIPTION

*add* puts a software RDMA device on an Ethernet interface, by default the one with the default
route, and runs verified transfers on it. A device that fails them is removed again; one that was
there already is only checked. It needs root, and lasts until the next reboot. While it exists, the
host answers RoCE packets on UDP port 4791.

It explains the known traps: an interface without an address, a kernel without rxe, OFED's empty
module, and a container or network namespace on a kernel whose rxe works only in the host's.

*del* removes the named device, or the only one.

# JSON

*add* gives *device*, *netdev*, *added*, *findings*, and *verified* and *results* as in
*gdrctl-test*(1). *del* gives *removed*.

# EXAMPLE

	sudo gdrctl rxe add eth0

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
