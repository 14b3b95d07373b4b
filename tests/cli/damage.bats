#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A sysroot whose files are removed, emptied, garbled, denied, or replaced by a FIFO or a bad link.
# shellcheck disable=SC2016 # awk and eval expand these

load node

# construct SCRIPT: a new node in $R, made outside bats, which is slow.
construct() {
	rm -rf "$R"
	R=$R bash -ec "for file in sysroot storage modules rich; do . '$TOP'/tests/fixtures/\$file.bash; done; $1"
}

# lines_where AWK_CONDITION: the fields are the kind of damage, the path and the three verdicts.
lines_where() {
	awk "$1" "$BATS_TEST_TMPDIR/verdicts"
}

spoil() {
	"$BUILD/tests/spoil" "$@" >"$BATS_TEST_TMPDIR/verdicts"
}

@test "damage causes no crash, hang or broken property, and a denied file no false alarm" {
	construct rich_node
	diagnose
	verdicts ready ready
	spoil each "$R"
	[ "$(lines_where 1 | wc -l)" -gt 2000 ]
	# Without its device nodes this process really cannot work.
	run lines_where '$1 == "deny" && /needs-configuration/ && $2 !~ /^dev/'
	[ -z "$output" ] || mismatch "a false alarm"
	# Nothing outside the sysroot is read, so a link that leads there counts as a missing file.
	run lines_where '$2 ~ /(\/state|limits|libibverbs.so.1|mlx5.driver)$/ && $1 == "outside" && $4 == "ready"'
	[ -z "$output" ] || mismatch "a link was followed"
}

# hides COLUMN FAULT [OWN]: with that fault the verdict is never ready, whatever is damaged.
# OWN matches the paths that hold the fault itself. Damaging those may remove it.
hides() {
	construct "healthy_node 1; $2"
	spoil deciding "$R"
	run lines_where "\$$1 == \"ready\" && (\$1 == \"deny\" || \$2 !~ \"^(${3:-})\$\")"
	[ -z "$output" ] || mismatch "ready despite: $2"
}

@test "no damage hides a fault of RDMA or GPUDirect" {
	hides 4 'set_acs 0000:02:01.0 0x1d'
	hides 4 'port_state mlx5_0 "1: DOWN" "2: Polling"'
	hides 4 'memlock 65536 65536'
	hides 4 'gpu "$(switch_port 0 0)" 0 "NVIDIA GeForce RTX 4090" 0x2684; put "$(pci_dir 0000:03:00.0)/class" 0x030000'
	hides 4 'set_link 0000:04:00.0 5 4; put "$(pci_dir 0000:04:00.0)/current_link_width" 4'
	hides 4 'unload nvidia_peermem; nvidia_driver "x86_64 Kernel Module  570.1"'
	hides 4 'set_bar1 "$(pci_dir 0000:03:00.0)" $((256 << 20))'
	hides 4 'put sys/kernel/iommu_groups/1/type DMA
		link sys/kernel/iommu_groups/1 "$(pci_dir 0000:04:00.0)/iommu_group"' '.*/iommu_group'
	hides 4 'put etc/nccl.conf NCCL_IB_DISABLE=1' etc/nccl.conf
	hides 4 'roce 0'
	hides 4 'touch "$R/.dockerenv"; rm "$R/dev/nvidia0"' .dockerenv
	hides 4 'rm "$R/$LIBDIR"/libibverbs/*'
}

@test "no damage hides a fault of storage" {
	hides 5 'storage_node; stock_nvme'
	hides 5 'storage_node; put etc/cufile.json "{\"properties\": {\"force_compat_mode\": true}}"' 'etc|etc/cufile.json'
	hides 5 'storage_node; sed -i s/xfs/ext4/ "$R/proc/self/mountinfo"; put proc/fs/ext4/nvme0n1/options data=journal'
	hides 5 'storage_node; set_acs 0000:02:02.0 0x1d'
}

@test "gdrctl survives a NIC, a GPU or a whole switch vanishing after any read" {
	local dir
	for dir in "$(switch_port 0 1)" "$(switch_port 0 0)" pci0000:00/0000:00:01.0; do
		spoil vanish "$R" "sys/devices/$dir"
		[ "$(lines_where 'NR == 1 { print $4 }')" != ready ]
		[ "$(lines_where 'END { print (NR > 100), $4 }')" = '1 ready' ]
	done
}

@test "capability lists that loop are unknown" {
	config_word 0000:02:01.0 0x34 0x60
	config_word 0000:02:01.0 0x60 0x6001
	config_word 0001:02:01.0 0x100 0x0001
	config_word 0001:02:01.0 0x102 0x1001
	diagnose
	exits 3
	finding pcie.acs-redirect '[.severity, .subjects]' '["unknown",["0000:02:01.0","0001:02:01.0"]]'
}
