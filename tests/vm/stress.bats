#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# For the debug kernel: stresses the module, and expects no kernel warning and no leak.
# shellcheck disable=SC2016 # the guest expands its commands

load guest

setup_file() {
	# ACPI's interrupt routing would take a minute of CI. Without it the IOMMU stays off, and eth2 has
	# no interrupt.
	GDR_LAB_DEBUG_OPTIONS=acpi=noirq boot main intel
	guest 'drivers_up; net_up eth0 192.0.2.1/24; rdma link add rxe0 type rxe netdev eth0
		cp /gdr/build/lab/$KERNEL/{gdr,nvidia-peermem}.ko /tmp; load gdr; gpudirect_up 0000:07:00.0'
}

@test "NVIDIA's client is traced while it is loaded, used and unloaded, and a dma-buf is mapped" {
	run guest 'gdrctl peermem trace --summary -- bash -c "insmod /tmp/nvidia-peermem.ko; register 2 2; rmmod nvidia_peermem"
		on_gpu dmabuf -s 64K'
	exits 0
	says '4 attempts: 4 registered'
	says "the device's BAR"
}

@test "regions are listed while they are made and destroyed, and while their device is removed" {
	guest 'insmod /tmp/nvidia-peermem.ko; regions_come_and_go 0000:07:00.0; rmmod nvidia_peermem'
}

@test "the module survives random requests and probes while clients, devices and drivers come and go" {
	guest 'storm nice -n 8
		load peer_client; load stall_ib; register 5 2; rdma link del rxe0
		echo 0000:08:00.0 | tee /sys/bus/pci/drivers/virtio-pci/{unbind,bind}
		echo 1 | tee /sys/bus/pci/{devices/0000:05:00.0/remove,rescan}
		eventually rmmod stall_ib; eventually rmmod peer_client; rdma link add rxe0 type rxe netdev eth0
		calm'
}

@test "the module survives the failure of each allocation in each request" {
	only_on debug
	guest 'cd /sys/kernel/debug/failslab; echo 0 >verbose; echo N >ignore-gfp-wait; load peer_client; ioctl faults'
}

@test "kmemleak finds no leak" {
	no_leaks
}

@test "the module works after the RDMA stack is unloaded and reloaded" {
	guest 'rdma link del rxe0; rmmod labnic gdr; drivers_down
		drivers_up; load gdr; rdma link add rxe0 type rxe netdev eth0
		grep -q rxe0 /sys/kernel/debug/gdr/devices; rmmod gdr'
}
