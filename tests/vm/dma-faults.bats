#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Injects each driver bug that gives a NIC bad addresses, and checks that gdrctl identifies it.
# shellcheck disable=SC2016 # the guest expands its commands

load dma

setup() {
	needs_dmabuf_regions
	guest '[ ! -d /sys/module/nvidia ] || set_parameter nvidia fault none'
}

inject_fault() {
	guest "set_parameter nvidia fault $1"
}

first_gpu_result() {
	json "[.results[] | select(.gpu and .result == \"fail\")][0] | $1" "$2"
}

@test "test -d uses only that NIC, and says that the NIC and GPU are emulated" {
	gpu_test -d labnic1
	exits 0
	says 'labnic1/1 GPU0 peermem pass pass pass 3 MiB labnic1/1 GPU0 dmabuf pass pass pass 3 MiB'
	says 'RDMA: ready, verified on an emulated NIC only'
	says 'GPUDirect: ready, verified on 1 of 1 GPU, with an emulated NIC and GPU'
	never_says 'labnic0/1'
}

@test "an unmapped BAR gives one finding for peermem and dma-buf, with the NIC, direction and BAR" {
	local start
	start=$(guest 'read -r start _ </sys/bus/pci/devices/0000:03:00.0/resource; printf %#x $start')
	inject_fault unmapped
	gpu_test -d labnic0 --json
	exits 1
	alarms iommu.unmapped:fail
	outcomes dmabuf:fail host:pass peermem:fail
	first_gpu_result '.iommu_fault | [.access, .address, .bar_owner, .bar]' "[\"read\",\"$start\",\"0000:03:00.0\",0]"
	finding iommu.unmapped .subjects '["labnic0/1","0000:03:00.0"]'
	finding iommu.unmapped '.fix | contains("dma_map_resource()")' true
	finding iommu.unmapped '.fix | contains("iommu=pt")' "$([ "$LAB_KERNEL" = arm64 ] && echo false || echo true)"
	never_says 'gdrctl test'
}

@test "the IOMMU fault is found while the kernel rate-limits its log, and is saved in a snapshot" {
	inject_fault unmapped
	run guest 'on_gpu snapshot --test -o /tmp/broken.json; gdrctl report --from /tmp/broken.json --json'
	exits 1
	alarms iommu.unmapped:fail
	says 'which is in BAR 0 of 0000:03:00.0'
}

@test "dmabuf finds an unmapped BAR without a transfer, under one switch and across root ports" {
	inject_fault unmapped
	run guest 'on_gpu dmabuf -d labnic0 -d labnic1 --json'
	exits 1
	alarms iommu.unmapped:fail
	json '[.mappings[] | [.result, .addresses, .memory]] | [length, unique[]]' '[2,["unreachable","bus","bar"]]'
}

# These two commands do not wait for the kernel's log rate limit to expire, so the test sleeps.
@test "bw and dmabuf test also report the IOMMU fault, and peermem test sees the cause first" {
	inject_fault unmapped
	run guest 'sleep 5; on_gpu bw write --loopback -d labnic0 --use_cuda=0 -n 2 -t 2 --json'
	exits 1
	alarms iommu.unmapped:fail
	run guest 'on_gpu peermem test --case tiny'
	exits 1
	says 'This breaks the rule "location"'
	run guest 'sleep 5; on_gpu dmabuf test --case tiny'
	exits 1
	says "the IOMMU refused the NIC's read at"
	says 'which is in BAR 0 of 0000:03:00.0'
}

@test "a user who cannot read the kernel log is told so, and no cause is claimed" {
	inject_fault unmapped
	run guest 'chmod 666 /dev/infiniband/* /dev/mock_gpu; chmod 600 /dev/kmsg
		with_cuda as_nobody gdrctl test -d labnic0 --gpu 03:00.0 -s 64K --json'
	exits 1
	json '[.findings[] | select(.severity == "fail") | .id]' '["xfer.corrupt"]'
	says 'gdrctl could not read the kernel log (Permission denied)'
}

@test "a read-only mapping is identified, even just after a burst of IOMMU faults" {
	inject_fault read-only
	run guest 'sleep 5; on_gpu bw write --loopback -d labnic0 --use_cuda=0 -n 8 -t 2 &>/dev/null || true
		on_gpu test -d labnic0 -s 256K --timeout 600 --json'
	exits 1
	alarms iommu.read-only:fail
	first_gpu_result '.iommu_fault | [.access, .bar_owner]' '["write",null]'
	finding iommu.read-only '.fix | contains("DMA_BIDIRECTIONAL")' true
}

@test "a mapping that is off by one page is identified, even by transfers smaller than a page" {
	local size
	inject_fault misplaced
	for size in 1M 4K; do
		gpu_test -d labnic0 -s $size --json
		exits 1
		alarms xfer.misplaced:fail
		finding xfer.misplaced '[.evidence[] | contains("reads data from 64 KiB after the requested address")]' '[true,true]'
	done
}

@test "in an identity domain, physical BAR addresses work and only misplaced ones fail" {
	# Linux 6.1 changes the domain only of a group that has a single device.
	only_on 6.12 newest
	guest 'set_domain 0000:04:00.0 identity'
	for fault in none unmapped; do
		inject_fault $fault
		gpu_test -d labnic0 --json
		exits 0
		alarms
		outcomes dmabuf:pass host:pass peermem:pass
	done
	run guest 'on_gpu dmabuf --json'
	exits 0
	json '.mappings[] | [.result, .addresses, .translated]' '["mapped","bus",false]'
	inject_fault misplaced
	gpu_test -d labnic0 --json
	alarms xfer.misplaced:fail
	guest 'set_domain 0000:04:00.0 DMA'
}

@test "a client that lets the NIC go on using freed memory is caught by the IOMMU" {
	guest 'rmmod nvidia_peermem; load peer_client fault=silent'
	gpu_test_during free
	guest 'rmmod peer_client'
	exits 1
	alarms iommu.unmapped:fail
	first_gpu_result '[.memory, .iommu_fault.bar_owner]' '["peermem",null]'
	finding iommu.unmapped '.fix | contains("unmapped it while the NIC was using it")' true
}

@test "a dma-buf that is revoked during a transfer is reported, with a dynamic and a revocable importer" {
	local importer
	only_on newest
	for importer in dynamic revocable; do
		guest "set_parameter nvidia dynamic 1; set_parameter labnic importer $importer"
		gpu_test_during revoke
		exits 1
		alarms xfer.revoked:fail
	done
}

@test "a pinned importer keeps its dma-buf, and the transfer passes" {
	guest 'set_parameter nvidia dynamic 1; set_parameter labnic importer pinned'
	gpu_test_during revoke
	exits 0
	outcomes dmabuf:pass host:pass peermem:skip
	guest 'test "$(</tmp/action)" = refused; set_parameter labnic importer dynamic'
	no_mappings_left
}

@test "vfio-pci across root ports: test reports that the kernel refuses P2PDMA" {
	only_on newest
	run guest 'rmmod nvidia; to_vfio 0000:03:00.0; on_vfio test -d labnic1 -s 1M --json'
	exits 1
	alarms gpu.no-registration:fail
	says 'the kernel does not allow P2PDMA between 0000:03:00.0 and 0000:05:00.0'
	finding gpu.no-registration '[.scope, .subjects, (.fix | startswith("Use a NIC under the same PCIe switch as the GPU"))]' \
		'["process",["0000:03:00.0","labnic1/1"],true]'
}

@test "vfio-pci under one switch: bus addresses fault in QEMU's IOMMU, but work in an identity domain" {
	only_on newest
	run guest 'on_vfio test -d labnic0 -s 1M --json'
	exits 1
	alarms iommu.unmapped:fail
	run guest 'set_domain 0000:04:00.0 identity; on_vfio test -d labnic0 -s 1M --json'
	exits 0
	alarms
	outcomes dmabuf:pass host:pass peermem:skip
}

@test "vfio-pci passes the dma-buf suite, and refuses an importer that cannot be revoked" {
	only_on newest
	run guest 'on_vfio dmabuf test -d labnic0 --case dynamic,pinned,revocable,unaligned,end,closed --json'
	exits 0
	json '[.exporter, .cases[:3][].gets]' '["vfio_pci_core","bar","refused","bar"]'
	json '[.cases[3:][].result] | unique' '["pass"]'
}
