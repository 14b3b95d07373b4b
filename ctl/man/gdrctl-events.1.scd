gdrctl-events(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-events - follow changes to RDMA devices and modules

# SYNOPSIS

*gdrctl events* [*--json*] [*-c* _N_] [*--duration* _SECONDS_]

# DESCRIPTION

Prints a line with the time for each event, until Ctrl-C. It needs gdr.ko, and sees the devices of
its own network namespace.

Devices
	*device-added*, *device-removed*, *device-renamed*, *device-fatal*, *device-other*

Ports
	*port-active*, *port-down*, *gid-changed*, *lid-changed*, *pkey-changed*, *sm-changed*,
	*reregister*

RDMA, GPU, NVMe, vfio and peer-memory modules
	*module-loaded*, *module-unloaded*, and *module-failed* when its init function gives an error.
	A load that fails earlier, as on a symbol, makes no event.

The GIDs that came and went are read when the event is printed, so the first of a burst may show the
changes of all. The kernel keeps 256 unread events and never waits for the reader; a *lost* line
says how many more there were.

# OPTIONS

*-c*, *--count* _N_
	Stop after this many events.

*-D*, *--duration* _SECONDS_
	Stop after this long.

*--json*
	Print an object on each line, with *time* (UTC), *event*, and where they apply *device*, *port*,
	*module*, *old_name*, *gids_added*, *gids_removed* and *lost*.

# EXAMPLE

	sudo gdrctl events --json | jq 'select(.event == "port-down")'

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
