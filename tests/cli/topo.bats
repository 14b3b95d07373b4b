#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl topo`.

load node

path_between() {
	json ".pairs[] | select([.a, .b] | sort == ([\"$1\", \"$2\"] | sort)) | .path" "$3"
}

@test "all five distance classes are found, and each pair is listed once" {
	pci "$(switch_port 0 2)/0000:06:00.0/0000:07:00.0" 0x144d 0xa80a 0x010802 nvme
	nic pci0000:00/0000:00:02.0/0000:10:00.0 2
	NUMA=1 nic pci0000:80/0000:80:01.0/0000:81:00.0 3
	replay topo --json
	exits 0
	json '.pairs | length' 21
	path_between 0000:03:00.0 0000:04:00.0 PIX
	path_between 0000:03:00.0 0000:07:00.0 PXB
	path_between 0000:03:00.0 0000:10:00.0 PHB
	path_between 0000:03:00.0 0001:04:00.0 NODE
	path_between 0000:03:00.0 0000:81:00.0 SYS
	json '[.pairs[].p2pdma] | unique' '["unknown"]'
}

@test "an unreadable NUMA node is neither NODE nor SYS" {
	put sys/bus/pci/devices/0000:03:00.0/numa_node junk
	replay topo --json
	exits 3
	path_between 0000:03:00.0 0001:04:00.0 unknown
	path_between 0000:03:00.0 0000:04:00.0 PIX
}

@test "a drive behind VMD hangs from the real host bridge" {
	pci pci0000:00/0000:00:0e.0 0x8086 0x28c0 0x010400 vmd
	mkdir "$R/sys/devices/pci0000:00/0000:00:0e.0/pci10000:e0"
	touch "$R/sys/devices/pci0000:00/0000:00:0e.0/pci10000:e0/class"
	pci pci0000:00/0000:00:0e.0/pci10000:e0/10000:e0:06.0/10000:e1:00.0 0x144d 0xa80a 0x010802 nvme
	replay topo --json
	path_between 0000:03:00.0 10000:e1:00.0 PHB
}

@test "the matrix shows distances, and the tree shows links and ACS" {
	set_acs 0000:02:01.0 0x1d
	set_link 0000:04:00.0 4 8
	replay topo
	says 'GPU0 X NODE PIX NODE'
	replay topo --tree
	says '0000:02:01.0 bridge 32 GT/s x16 32 GT/s x16 256 SV+RR+CR+UF'
	says '0000:04:00.0 mlx5_0 16 GT/s x8 32 GT/s x16'
}
