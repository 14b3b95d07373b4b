# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The emulated machines. Each function appends to the array `qemu`, and may add to the kernel's
# `options`.
#
# intel and amd differ only in the CPU, which decides whether the kernel allows P2PDMA through
# a host bridge. Both have an IOMMU, two NUMA nodes and this tree:
#
#   00:02.0 root port - 01:00.0 switch -+- 02:00.0 - 03:00.0 accelerator
#                                       +- 02:01.0 - 04:00.0 NIC eth0
#                                       +- 02:02.0 - 05:00.0 switch - 06:00.0 - 07:00.0 NVMe
#   00:03.0 root port - 08:00.0 NIC eth1
#   80:00.0 root port - 81:00.0 NIC eth2, on the second NUMA node
#
# dma has NICs that do real DMA, behind a strict IOMMU; each is an NVMe controller until the guest
# binds labnic.ko to it. dma-amd is the same with AMD's CPU. Its IOMMU is Intel's too,
# because no DMA gets through QEMU 7.2's model of AMD's.
#
#   00:02.0 root port - 01:00.0 switch -+- 02:00.0 - 03:00.0 accelerator
#                                       +- 02:01.0 - 04:00.0 NIC labnic0
#   00:03.0 root port - 05:00.0 NIC labnic1

# Without a speed, ib_core logs a warning each time anyone asks about an rxe port.
NIC_SPEED=speed=10000,duplex=full

machine_nic() {
	qemu+=(-netdev "hubport,id=net$1,hubid=$1"
		-device "virtio-net-pci,id=nic$1,bus=$2,netdev=net$1,romfile=,$NIC_SPEED")
}

# Two root ports, and under the first a switch with the accelerator and a free port.
machine_core() {
	qemu+=(
		-device 'pcie-root-port,id=rp0,chassis=1,addr=2'
		-device 'x3130-upstream,id=up0,bus=rp0'
		-device 'xio3130-downstream,id=dn0,bus=up0,chassis=2,addr=0'
		-device 'xio3130-downstream,id=dn1,bus=up0,chassis=3,addr=1'
		-device 'pcie-root-port,id=rp1,chassis=6,addr=3'
		-device 'bochs-display,id=gpu,bus=dn0,vgamem=256M,romfile='
	)
}

# machine_dma DIR: the NICs' controllers share one file there as their wire.
machine_dma() {
	local port

	machine_core
	truncate -s 1M "$1/wire"
	for port in dn1 rp1; do
		qemu+=(-blockdev "file,node-name=wire-$port,filename=$1/wire,locking=off,cache.no-flush=on"
			-device "nvme,bus=$port,serial=$port,drive=wire-$port")
	done
	options+=" iommu.strict=1"
}

# The tree under the first host bridge. An Arm guest has no second one.
machine_switches() {
	machine_core
	qemu+=(
		-device 'xio3130-downstream,id=dn2,bus=up0,chassis=4,addr=2'
		-device 'x3130-upstream,id=up1,bus=dn2'
		-device 'xio3130-downstream,id=dn3,bus=up1,chassis=5,addr=0'
		-blockdev 'null-co,node-name=disk,size=16777216,read-zeroes=on'
		-device 'nvme,bus=dn3,serial=lab,drive=disk'
	)
	machine_nic 0 dn1
	machine_nic 1 rp1
}

machine_tree() {
	qemu+=(
		-object 'memory-backend-ram,id=m0,size=1G' -numa 'node,nodeid=0,cpus=0,memdev=m0'
		-object 'memory-backend-ram,id=m1,size=1G' -numa 'node,nodeid=1,cpus=1,memdev=m1'
		-device intel-iommu
	)
	machine_switches
	qemu+=(
		-device 'pxb-pcie,id=pxb,bus_nr=0x80,numa_node=1,addr=4'
		-device 'pcie-root-port,id=rp2,bus=pxb,chassis=7,addr=0'
	)
	machine_nic 2 rp2
}

# machine_add NAME DIR
machine_add() {
	case $1 in
	intel) qemu+=(-cpu Skylake-Server) && machine_tree ;;
	# One Zen socket shares a cache, and the kernel warns if that spans two NUMA nodes.
	amd) qemu+=(-cpu EPYC -smp '2,sockets=2') && machine_tree ;;
	dma) qemu+=(-cpu Skylake-Server -device intel-iommu) && machine_dma "$2" ;;
	dma-amd) qemu+=(-cpu EPYC -device intel-iommu) && machine_dma "$2" ;;
	plain) qemu+=(-cpu Skylake-Server) ;;
	*) die "no machine called '$1'; there are intel, amd, dma, dma-amd and plain" ;;
	esac
}
