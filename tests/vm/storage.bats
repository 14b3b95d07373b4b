#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Real filesystems, md, LVM and peer-to-peer DMA, on emulated NVMe drives:
#
#   00:10.0 root port - switch -+- 03:00.0 target, which has peer-to-peer memory
#                               +- 04:00.0 near, 05:00.0 other
#   00:11.0 root port - 06:00.0 far

# shellcheck disable=SC2016 # the guest expands these
load guest

setup_file() {
	local devices=(-device 'pcie-root-port,id=rp0,chassis=1,addr=0x10' -device 'x3130-upstream,id=up,bus=rp0'
		-device 'pcie-root-port,id=far,chassis=2,addr=0x11') name n=0

	for name in target near other; do
		devices+=(-device "xio3130-downstream,id=$name,bus=up,chassis=$((n + 3)),addr=$n")
		n=$((n + 1))
	done
	for name in target,cmb_size_mb=16 near other far; do
		truncate -s 400M "$GUESTS/${name%,*}.img"
		devices+=(-drive "file=$GUESTS/${name%,*}.img,format=raw,if=none,cache=unsafe,id=${name%,*}-disk"
			-device "nvme,drive=${name%,*}-disk,serial=${name%,*},bus=$name")
	done
	boot main plain "${devices[@]}"
	guest 'modprobe nvme_core multipath=N; modprobe -a nvme xfs ext4 raid0 raid1 dm-mod ib_core; load gdr
		for drive in near:04 other:05 far:06; do
			eventually compgen -G "/sys/bus/pci/devices/0000:${drive#*:}:00.0/nvme/*/nvme*n1" >/tmp/dir
			ln -s "/dev/$(basename "$(</tmp/dir)")" "/dev/${drive%:*}"
			eventually test -b "/dev/${drive%:*}"
		done'
}

# on_mount DEVICE OPTIONS COMMAND
on_mount() {
	run --separate-stderr guest "mount -o $2 $1 /mnt; trap 'umount /mnt' EXIT; $3"
}

check() {
	on_mount "$1" "$2" 'echo >/mnt/file; gdrctl gds check /mnt --json'
}

@test "a drive does verified DMA into another device's memory" {
	guest 'mkfs.xfs -qf /dev/near'
	on_mount /dev/near rw 'gdrctl gds check /mnt --p2pmem 03:00.0 --json'
	json '.mounts[0] | [.route, .drives[0].path, .drives[0].p2pdma]' '["p2pdma","PIX","yes"]'
	on_mount /dev/near rw 'gdrctl gds verify /mnt --p2pmem 03:00.0 -s 3M --json; ls -A /mnt >&2'
	exits 0
	json '[.results[] | [.op, .result, .route, .verified_bytes]]' '[["read","pass","p2pdma",3145728],["write","pass","p2pdma",3145728]]'
	[ -z "$stderr" ]
	on_mount /dev/near rw 'gdrctl gds verify /mnt --p2pmem 05:00.0'
	exits 3
	says 'offers no peer-to-peer memory'
}

@test "across a host bridge, check predicts the kernel's refusal and verify explains it" {
	guest 'mkfs.ext4 -qF /dev/far'
	on_mount /dev/far rw 'gdrctl gds check /mnt --p2pmem 03:00.0 --json'
	exits 1
	json '.mounts[0] | [.route, .drives[0].path, .drives[0].p2pdma]' '["none","PHB","no"]'
	alarms gds.p2pdma-refused:fail
	on_mount /dev/far rw 'gdrctl gds verify /mnt --p2pmem 03:00.0 -s 1M --json'
	exits 1
	json '[.results[].result]' '["fail","skip"]'
	says 'the kernel refused'
	says 'crosses a host bridge'
}

@test "gds check accepts XFS, and ext4 only with data=ordered" {
	check /dev/near rw
	alarms
	check /dev/far data=ordered
	alarms
	check /dev/far rw
	alarms gds.ext4-journal:warn
	says 'although that mode is in effect'
	check /dev/far data=writeback
	alarms gds.ext4-journal:fail
	check /dev/far data=journal
	alarms gds.ext4-journal:fail
	# Here the kernel accepts O_DIRECT, but copies into the device's memory with the CPU.
	on_mount /dev/far data=journal 'gdrctl gds verify /mnt --p2pmem 03:00.0'
	exits 1
	says 'would still use the page cache'
	on_mount /dev/far data=ordered,nodelalloc 'echo >/mnt/j; chattr +j /mnt/j; gdrctl gds check /mnt/j --json'
	alarms gds.no-direct-io:fail
	guest 'tune2fs -O ^has_journal /dev/far'
	check /dev/far rw
	alarms gds.ext4-journal:fail
	says 'has no journal'
}

@test "gds bench and gds verify refuse to write to a block device" {
	run guest 'sum=$(head -c 2M /dev/far | cksum)
		gdrctl gds bench -f /dev/far -x 1 -I 1 --overwrite || echo "status $?"
		gdrctl gds verify /dev/far --p2pmem 03:00.0 --overwrite || echo "status $?"
		gdrctl gds bench -f /dev/far -x 1 -s 2M
		[ "$(head -c 2M /dev/far | cksum)" = "$sum" ]'
	exits 0
	says 'status 2 status 2 IoType: READ'
}

@test "a partition, md and LVM are followed to their drives" {
	guest 'echo , | sfdisk -q --wipe always /dev/other; eventually test -b "$(realpath /dev/other)p1"
		mdadm -q --create /dev/md0 --run --level 0 -n 2 "$(realpath /dev/near)" "$(realpath /dev/other)p1"
		mkfs.ext4 -qF /dev/md0 32M'
	check /dev/md0 data=ordered
	alarms
	json '.mounts[0] | [([.layers[].kind] | sort), ([.drives[].pci] | sort)]' \
		'[["md","nvme","nvme","partition"],["0000:04:00.0","0000:05:00.0"]]'
	on_mount /dev/md0 rw 'gdrctl gds check /mnt --p2pmem 03:00.0; gdrctl gds verify /mnt --p2pmem 03:00.0 -s 2M'
	exits 0
	guest 'mdadm -q --stop /dev/md0
		mdadm -q --create /dev/md0 --run --assume-clean --bitmap none --level 1 -n 2 "$(realpath /dev/near)" "$(realpath /dev/far)"
		mkfs.ext4 -qF /dev/md0 32M'
	check /dev/md0 data=ordered
	alarms gds.block-device:fail
	says raid1
	on_mount /dev/md0 rw 'gdrctl gds verify /mnt --p2pmem 03:00.0'
	says 'md0 might drop a drive'
	guest 'mdadm -q --stop /dev/md0; wipefs -qa /dev/near; export DM_DISABLE_UDEV=1
		vgcreate -qy vg "$(realpath /dev/near)"; lvcreate -qy -Zn -L 32M -n lv vg; mkfs.ext4 -qF /dev/dm-0'
	check /dev/dm-0 data=ordered
	alarms gds.block-device:fail
	json '.mounts[0] | [.layers[0].variety, .drives[0].pci]' '["LVM","0000:04:00.0"]'
	on_mount /dev/dm-0 rw 'gdrctl gds verify /mnt --p2pmem 03:00.0 -s 1M --json'
	exits 1
	alarms gds.block-device:fail
}
