gdrctl-fleet(1)

; SPDX-License-Identifier: GPL-2.0

# NAME

gdrctl-fleet - find the node that differs, and the link that is slow

# SYNOPSIS

*gdrctl fleet compare* [*--json*] [*--strict*] _FILE_|_DIR_|*-*...

*gdrctl fleet test* [*--hosts* _LIST_] [*-o* _FILE_] [_OPTION_...]

# COMPARE

*compare* reads snapshots (*gdrctl-snapshot*(1)), and for each fact on which nodes differ shows the
minority against the rest. It compares versions, GPUs, NICs, ports, PCIe links and settings, the
IOMMU, GPU-NIC distances, registration paths and NCCL's settings. It leaves out what is a node's
own, such as addresses. A device that is missing is one difference, not one for each of its facts.

A *conflict* is a difference that breaks traffic between the nodes: the MTU, link layer or GID type
of a port, or an NCCL setting other than NCCL_DEBUG\*, NCCL_IB_HCA, NCCL_IB_GID_INDEX,
NCCL_SOCKET_IFNAME and the names of files. The line *alike* gives the largest group of nodes on
which all is the same. In a tie both sides are named.

Then come the failures and warnings of each snapshot and of its saved transfers, each with its nodes,
so that nodes which are all broken in the same way do not pass. Each node's own _/etc/gdr/ignore_
applies. A failure that a misspelt line there may be meant to silence is *unknown*. A setting whose
value was redacted cannot be compared.

An operand is one or more snapshots, a directory of them with its subdirectories, or the output of *pdsh*, *clush* (with or without
*-b*) or *srun -l* running *gdrctl snapshot*; *-* is standard input. A node is named by its prefix,
else by the host name in its snapshot, else by its file. Nodes that would still share a name, as
redacted ones do, are numbered in the order of the input: _localhost#2_. In a directory, names that
start with a dot are passed over, and so are links to its other files. A file or an object that is no snapshot is listed as
*broken*, with the reason, and a node that sent no object as *silent*, with what it did say. Keep the launcher's standard error
too, since that is where it names the nodes that it could not reach.

*-w*, *--hosts* _LIST_
	The nodes that should be there, as for *test*. One that is not in the input is listed as
	silent.

*-v*, *--verbose*
	Show every difference, not only the first hundred.

*--strict*
	Exit with 1 on any difference or warning.

The exit status is 1 for a conflict or a failure, else 3 if a node is silent or broken or a finding is unknown, and 2 if no snapshot
could be read. JSON has *nodes*, *groups*, *differences*, *findings*, *silent* and *broken*.

# TEST

Start *test* on every node at once. Under *srun* and Open MPI's *mpirun* it learns the hosts from
the launcher, and extra tasks on a node exit at once. With *pdsh* or *clush*, give *--hosts*, and a
fan-out (*-f*) as large as the list. The first host that answers leads, prints the result and has
the exit status; up to four are tried, each for one time-out.

The rails are the ports that most nodes have. On each, pairs of nodes run RDMA writes in both
directions, and check the data. Three rounds pair neighbours in the host list and then distant
nodes. Ports in doubt then get partners that were fast, and at last each other. That takes 18 rounds
at most, however many nodes there are. The outliers are:

*bad*
	The port was never fast, and was slow or failed with two or more ports that are good.

*fabric*
	These ports are fast with each other and slow with the rest, as behind a bad uplink.

*dead*
	The node did not answer, stopped answering, or has no usable port.

*missing*
	The node lacks a port that most have or that *-d* names, or a GPU's own port has gone down.

*failed-pair*, *slow-pair*
	A transfer between two ports that are not to blame. A slow one is only information.

*slow-rail*
	The typical pair is under 60% of what the ports could do. It does not change the exit status.

*undecided*, *busy*
	The results do not settle it, most nodes have no such port, or a job was using it.

The exit status is 1 for the first four and for any failed transfer, else 3 for the last two. With two nodes
there is no third to compare with, so only a failure or a slow rail shows.

The nodes talk over TCP, without authentication, as perftest does. The leader needs a descriptor
for each node.

*-w*, *--hosts* _LIST_
	Names and ranges, as in _n[001-064],login_, or *@*_FILE_, which may be Open MPI's hostfile. It must be the same on every node, and
	have 65536 hosts at most. Put nodes of one switch next to each other.

*--name* _HOST_
	Which of them this node is, where neither its name nor its addresses tell. It then listens only
	on that address.

*-d*, *--ib-dev* _DEVICE_
	Only this device or port. By default management ports are left out.

*--memory* *host*|*peermem*|*dmabuf*
	The last two use the memory of each port's nearest GPU.

*-D*, *--duration* _SECONDS_
	The length of each transfer. The default is 2.

*--threshold* _PERCENT_
	A pair is slow under this share of the rail's typical rate, and fast from ten points above it.
	The default is 75, or 20 on software devices, whose rate follows the CPUs' load.

*--timeout* _SECONDS_
	How long to wait for nodes to start. One that freezes later holds up one round, for twice that.
	The default is 20.

*-p*, *--port* _PORT_
	The TCP port. The default is 18516.

*-o*, *--output* _FILE_
	The leader writes a heat map there, as one HTML page.

*--force*
	Use GPUs and ports that jobs are using too.

JSON has *nodes*, *outliers*, and *rails* with their *ports* and *pairs*. A rate is that of the pair's slower direction.

# EXAMPLE

```
clush -a gdrctl snapshot 2>&1 | gdrctl fleet compare -
srun -N 64 gdrctl fleet test -o heat.html
pdsh -S -f 64 -w 'n[01-64]' gdrctl fleet test --hosts 'n[01-64]'
```

# SEE ALSO

*gdrctl*(1), for shared options, device names, exit status and limits.
