gdrctl-ping(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-ping - see whether two hosts can do RDMA at all

# SYNOPSIS

*gdrctl ping* *-s* [_OPTION_...]

*gdrctl ping* _HOST_|*-c -a* _ADDRESS_ [_OPTION_...]

# DESCRIPTION

Connects through rdma_cm, so both RDMA interfaces need an IP address (IPoIB on InfiniBand). The
server reads the client's buffer and writes it back, and the client compares every byte. Either end
may be a stock *rping*. A server gives the client no access to its own memory.

# OPTIONS

*-s*, *--server*; *-c*, *--client*
	Which end this is. Without either, an address makes it the client.

*-a*, *--address* _ADDRESS_; *-I*, *--source* _ADDRESS_; *-p*, *--port* _N_
	The server's address, the client's own, and the rdma_cm port (7174).

*-C*, *--count* _N_; *-S*, *--size* _BYTES_
	Pings to send (until Ctrl-C), and the bytes in each (64, at most 65535).

*-v*, *--verbose*
	Print each ping's data.

*-P*, *--persistent*
	Serve one client after another.

*--timeout* _SECONDS_
	Give up on a silent peer after this long (10).

*-V*, *--validate*; *-q*, *--self-qp*
	Accepted; gdrctl always does both.

# JSON

*result*, *peer*, *device*, *pings*, *verified_bytes*, *ping_us* and *findings*.

# EXAMPLE

	a$ gdrctl ping -s++
b$ gdrctl ping 192.0.2.1 -C 3

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
