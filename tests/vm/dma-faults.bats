#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Each way in which a driver can hand a NIC bad addresses is planted, and gdrctl must name it.
# shellcheck disable=SC2016 # the guest expands its commands

load dma

setup() {
	needs_dmabuf_regions
	guest '[ ! -d /sys/module/nvidia ] || set_parameter nvidia fault none'
}

plant() {
	guest "set_parameter nvidia fault $1"
}

first_gpu_result() {
	json "[.results[] | select(.gpu and .result == \"fail\")][0] | $1" "$2"
}

@test "the pair that is asked for is tested, and the output says what is emulated" {
	prove -d labnic1
	exits 0
	says 'labnic1/1 GPU0 peermem pass pass pass 3 MiB labnic1/1 GPU0 dmabuf pass pass pass 3 MiB'
	says 'RDMA: ready, verified on an emulated NIC only'
	says 'GPUDirect: ready, verified on 1 of 1 GPU, with an emulated NIC and GPU'
	never_says 'labnic0/1'
}

@test "no mapping: the fault's NIC, direction and BAR are named, with one finding for both ways" {
	local start
	start=$(guest 'read -r start _ </sys/bus/pci/devices/0000:03:00.0/resource; printf %#x $start')
	plant unmapped
	prove -d labnic0 --json
	exits 1
	alarms iommu.unmapped:fail
	outcomes dmabuf:fail host:pass peermem:fail
	first_gpu_result '.iommu_fault | [.access, .address, .bar_owner, .bar]' "[\"read\",\"$start\",\"0000:03:00.0\",0]"
	finding iommu.unmapped .subjects '["labnic0/1","0000:03:00.0"]'
	finding iommu.unmapped '.fix | contains("dma_map_resource()")' true
	finding iommu.unmapped '.fix | contains("iommu=pt")' "$([ "$LAB_KERNEL" = arm64 ] && echo false || echo true)"
	never_says 'gdrctl test'
}

@test "it is named again at once, while the kernel is holding its messages back, and a snapshot keeps it" {
	plant unmapped
	run guest 'on_gpu snapshot --test -o /tmp/broken.json; gdrctl report --from /tmp/broken.json --json'
	exits 1
	alarms iommu.unmapped:fail
	says 'which is in BAR 0 of 0000:03:00.0'
}

@test "dmabuf sees it without moving data, under one switch and across root ports" {
	plant unmapped
	run guest 'on_gpu dmabuf -d labnic0 -d labnic1 --json'
	exits 1
	alarms iommu.unmapped:fail
	json '[.mappings[] | [.result, .addresses, .memory]] | [length, unique[]]' '[2,["unreachable","bus","bar"]]'
}

# These two do not wait for the kernel to log faults again.
@test "bw and peermem test show the fault too" {
	plant unmapped
	run guest 'sleep 5; on_gpu bw write --loopback -d labnic0 --use_cuda=0 -n 2 -t 2 --json'
	exits 1
	alarms iommu.unmapped:fail
	run guest 'sleep 5; on_gpu peermem test --case tiny'
	exits 1
	says "the IOMMU refused the NIC's write at"
	says 'which is in BAR 0 of 0000:03:00.0'
}

@test "a user who cannot read the kernel log is told so, and no cause is claimed" {
	plant unmapped
	run guest 'chmod 666 /dev/infiniband/* /dev/mock_gpu; chmod 600 /dev/kmsg
		with_cuda as_nobody gdrctl test -d labnic0 --gpu 03:00.0 -s 64K --json'
	exits 1
	json '[.findings[] | select(.severity == "fail") | .id]' '["xfer.corrupt"]'
	says 'gdrctl could not read the kernel log (Permission denied)'
}

@test "a read-only mapping is named, also just after a burst of faults" {
	plant read-only
	run guest 'sleep 5; on_gpu bw write --loopback -d labnic0 --use_cuda=0 -n 8 -t 2 &>/dev/null || true
		on_gpu test -d labnic0 -s 256K --timeout 600 --json'
	exits 1
	alarms iommu.read-only:fail
	first_gpu_result '.iommu_fault | [.access, .bar_owner]' '["write",null]'
	finding iommu.read-only '.fix | contains("DMA_BIDIRECTIONAL")' true
}

@test "a mapping that is a page off is named, even by transfers smaller than the page" {
	local size
	plant misplaced
	for size in 1M 4K; do
		prove -d labnic0 -s $size --json
		exits 1
		alarms xfer.misplaced:fail
		finding xfer.misplaced '[.evidence[] | contains("reads data from 64 KiB after the requested address")]' '[true,true]'
	done
}

@test "in an identity domain the BAR's own addresses are right, and only misplaced ones fail" {
	# Linux 6.1 changes the domain only of a group that has a single device.
	only_on 6.12 newest
	guest 'set_domain 0000:04:00.0 identity'
	for fault in none unmapped; do
		plant $fault
		prove -d labnic0 --json
		exits 0
		alarms
		outcomes dmabuf:pass host:pass peermem:pass
	done
	run guest 'on_gpu dmabuf --json'
	exits 0
	json '.mappings[] | [.result, .addresses, .translated]' '["mapped","bus",false]'
	plant misplaced
	prove -d labnic0 --json
	alarms xfer.misplaced:fail
	guest 'set_domain 0000:04:00.0 DMA'
}

@test "a client that lets the NIC go on using freed memory is caught by the IOMMU" {
	guest 'rmmod nvidia_peermem; load peer_client fault=silent'
	prove_during free
	guest 'rmmod peer_client'
	exits 1
	alarms iommu.unmapped:fail
	first_gpu_result '[.memory, .iommu_fault.bar_owner]' '["peermem",null]'
	finding iommu.unmapped '.fix | contains("unmapped it while the NIC was using it")' true
}

@test "a dma-buf that is revoked during a transfer is named, with a dynamic and a revocable importer" {
	local importer
	only_on newest
	for importer in dynamic revocable; do
		guest "set_parameter nvidia dynamic 1; set_parameter labnic importer $importer"
		prove_during revoke
		exits 1
		alarms xfer.revoked:fail
	done
}

@test "a pinned importer keeps its dma-buf, and the transfer passes" {
	guest 'set_parameter nvidia dynamic 1; set_parameter labnic importer pinned'
	prove_during revoke
	exits 0
	outcomes dmabuf:pass host:pass peermem:skip
	guest 'test "$(</tmp/action)" = refused; set_parameter labnic importer dynamic'
	no_mappings_left
}

@test "vfio-pci as the exporter: the kernel refuses P2PDMA across root ports, and that is named" {
	only_on newest
	run guest 'rmmod nvidia; to_vfio 0000:03:00.0; on_vfio test -d labnic1 -s 1M --json'
	exits 1
	alarms gpu.no-registration:fail
	says 'the kernel does not allow P2PDMA between 0000:03:00.0 and 0000:05:00.0'
	finding gpu.no-registration '[.scope, .subjects, (.fix | startswith("Use a NIC under the same PCIe switch as the GPU"))]' \
		'["process",["0000:03:00.0","labnic1/1"],true]'
}

@test "vfio-pci under one switch: QEMU's IOMMU refuses its bus addresses, and an identity domain takes them" {
	only_on newest
	run guest 'on_vfio test -d labnic0 -s 1M --json'
	exits 1
	alarms iommu.unmapped:fail
	run guest 'set_domain 0000:04:00.0 identity; on_vfio test -d labnic0 -s 1M --json'
	exits 0
	alarms
	outcomes dmabuf:pass host:pass peermem:skip
}
