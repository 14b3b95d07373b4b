#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The lab's NICs and GPU under a Zen CPU, whose host bridge the kernel trusts with P2PDMA.

load guest

setup_file() {
	only_on newest
	boot main dma-amd
	guest 'gpudirect_up; rmmod nvidia; load gdr'
}

@test "the kernel allows P2PDMA across root ports on EPYC" {
	run guest 'gdrctl topo --gpu 03:00.0 --json'
	json '.pairs[] | select(.a == "0000:03:00.0" and .b == "0000:05:00.0") | [.path, .p2pdma, .p2pdma_distance]' \
		'["PHB","yes",6]'
}

@test "a real BAR is mapped across the EPYC host bridge, at IOVAs that point to it" {
	run guest 'to_vfio 0000:03:00.0; gdrctl dmabuf --vfio 03:00.0 -d labnic1 --json'
	exits 0
	json '.mappings[] | [.nic, .result, .addresses, .memory, .bar_bytes]' '["0000:05:00.0","mapped","iova","bar",2097152]'
}

@test "transfers to that BAR pass across the EPYC host bridge" {
	run guest 'on_vfio test -d labnic1 -s 1M --json'
	exits 0
	alarms
	json '[.results[] | select(.memory == "dmabuf") | .result]' '["pass","pass","pass"]'
}
