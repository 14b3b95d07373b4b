#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The same tree under a Zen CPU, whose host bridge the kernel trusts with P2PDMA.

load guest

@test "the kernel allows P2PDMA across root ports on EPYC" {
	only_on newest debug
	boot main amd
	run guest 'drivers_up; load gdr; ip link set eth1 up; rdma link add rxe1 type rxe netdev eth1
		gdrctl topo --gpu 03:00.0 --json'
	json '.pairs[] | select(.a == "0000:03:00.0" and .b == "0000:08:00.0") | [.path, .p2pdma, .p2pdma_distance]' \
		'["PHB","yes",6]'
}

@test "a real BAR maps across the EPYC host bridge, as IOVAs that lead to it" {
	only_on newest
	run guest 'to_vfio 0000:03:00.0; gdrctl dmabuf --vfio 03:00.0 -d rxe1 --json'
	exits 0
	json '.mappings[] | [.nic, .result, .addresses, .memory, .bar_bytes]' '["0000:08:00.0","mapped","iova","bar",2097152]'
}
