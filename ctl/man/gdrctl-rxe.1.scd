gdrctl-rxe(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-rxe - add or remove a software RDMA (Soft-RoCE) device

# SYNOPSIS

*gdrctl rxe add* [_NETDEV_] [*--name* _NAME_] [*--json*]

*gdrctl rxe del* [_DEVICE_|_NETDEV_] [*--json*]

# DESCRIPTION

*rxe add* creates a Soft-RoCE device on the Ethernet interface _NETDEV_. The default is the
interface with the default route. It needs root.

gdrctl tests the new device with verified transfers, and removes it if they fail. If the interface
already has a Soft-RoCE device, gdrctl only tests it.

The device does not survive a reboot. While it exists, the host answers RoCE packets on UDP port
4791.

*rxe add* detects and explains these common problems:

- The interface has no address.
- The kernel has no rxe driver.
- OFED has replaced the rxe driver with an empty module.
- gdrctl runs in a container or network namespace, but this kernel's rxe works only in the host's
  namespace.

*rxe del* removes the named device. You can omit the name if there is only one Soft-RoCE device.

# OPTIONS

*--name* _NAME_
	The name of the new device. The default is the first free one of rxe0, rxe1 and so on.

# JSON

*rxe add* prints *device*, *netdev*, *added* and *findings*. It also prints *verified* and *results*,
as in *gdrctl-test*(1). *rxe del* prints *removed*.

# EXAMPLE

```
$ sudo gdrctl rxe add eth0
Added rxe0 on eth0, and a test transfer passed. It is a software ...
...
$ sudo gdrctl rxe del
Removed rxe0.
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
