gdrctl-lat(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-lat - measure RDMA latency between two hosts

# SYNOPSIS

*gdrctl lat* [*write*|*read*|*send*] [_HOST_] [_OPTION_...]

# DESCRIPTION

As in perftest, latency is half the round trip for a write or a send, and the whole for a read.
*t_typical* is the median, and the two worst samples are left out of the mean. Both ends must be
gdrctl. The options and the JSON are in *gdrctl-bw*(1).

# EXAMPLE

	a$ gdrctl lat++
b$ gdrctl lat send a

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
