gdrctl-ping(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-ping - check that two hosts can connect over RDMA

# SYNOPSIS

*gdrctl ping* *-s* [_OPTION_...]

*gdrctl ping* _HOST_|*-c -a* _ADDRESS_ [_OPTION_...]

# DESCRIPTION

*ping* connects through rdma_cm, so both RDMA interfaces need an IP address. On InfiniBand, that
means IPoIB. Either end may be the standard *rping*.

The server reads the client's buffer and writes it back. The client then compares every byte. The
server gives the client no access to the server's memory.

# OPTIONS

*-s*, *--server*
	Run as the server. This is the default without an address.

*-c*, *--client*
	Run as the client. This is the default with an address.

*-a*, *--address* _ADDRESS_
	The server's address. On a server, the address to listen on.

*-I*, *--source* _ADDRESS_
	Connect from this address.

*-p*, *--port* _N_
	The rdma_cm port. The default is 7174.

*-C*, *--count* _N_
	The number of pings. By default the client runs until Ctrl-C.

*-S*, *--size* _BYTES_
	The bytes per ping, from 26 to 65535. The default is 64.

*-v*, *--verbose*
	Print each ping's data.

*-P*, *--persistent*
	Keep the server running for the next client.

*--timeout* _SECONDS_
	Give up on an unresponsive peer after this long. The default is 10.

*-V*, *--validate*; *-q*, *--self-qp*
	Accepted for compatibility with rping. gdrctl always checks the data, and always creates its
	own queue pair.

# JSON

The object has *result*, *peer*, *device*, *pings*, *verified_bytes*, *ping_us* and *findings*.

# EXAMPLE

Start the server:

```
$ gdrctl ping -s
Waiting for a client on rdma_cm port 7174.
...
```

Then run the client:

```
$ gdrctl ping 192.0.2.1 -C 3
3 pings of 64 B to 192.0.2.1 through rxe0/1, verified, 24987 us each.
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
