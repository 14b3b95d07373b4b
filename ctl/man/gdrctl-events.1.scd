gdrctl-events(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-events - watch changes to RDMA devices, ports, GIDs and modules

# SYNOPSIS

*gdrctl events* [*--json*] [*-c* _N_] [*--duration* _SECONDS_]

# DESCRIPTION

*events* prints a timestamped line for each event until you press Ctrl-C. It needs gdr.ko. It sees
the devices in its own network namespace. The events are:

Devices
	*device-added*, *device-removed*, *device-renamed*, *device-fatal*, *device-other*

Ports
	*port-active*, *port-down*, *gid-changed*, *lid-changed*, *pkey-changed*, *sm-changed*,
	*reregister*

RDMA, GPU, NVMe, vfio and peer-memory modules
	*module-loaded*, *module-unloaded*, *module-failed*

*module-failed* means that the module's init function returned an error. A load that fails earlier,
for example on an unknown symbol, produces no event.

gdrctl reads the GID table when it prints an event. In a burst of events, the first one may
therefore show the GID changes of all of them.

The kernel keeps up to 256 unread events, and never waits for the reader. A *lost* line says how
many events were dropped.

# OPTIONS

*-c*, *--count* _N_
	Stop after this many events.

*-D*, *--duration* _SECONDS_
	Stop after this long.

*--json*
	Print one object per line, with *time* (UTC) and *event*. Depending on the event, it also has
	*device*, *port*, *module*, *old_name*, *gids_added*, *gids_removed* and *lost*.

# EXAMPLES

A Soft-RoCE device is added, loses its link, and is removed:

```
$ sudo gdrctl events
2026-12-30 07:27:45.331036 device-added    rxe0
...
2026-12-30 07:27:50.451011 port-down       rxe0/1
2026-12-30 07:27:52.765786 device-removed  rxe0
```

Show only ports that go down:

```
sudo gdrctl events --json | jq 'select(.event == "port-down")'
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
