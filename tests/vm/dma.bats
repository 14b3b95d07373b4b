#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# GPUDirect on healthy drivers: real DMA between the lab's NICs and its GPU's BAR, through ib_core,
# dma-buf, NVIDIA's own nvidia-peermem and the IOMMU. It is short enough for the debug kernel.
# shellcheck disable=SC2016 # the guest expands its commands

load dma

@test "write, read and send pass with peermem and with dma-buf, on both the near and the far NIC" {
	needs_dmabuf_regions
	gpu_test --all-pairs -s 300001 --json
	exits 0
	alarms
	outcomes dmabuf:pass host:pass peermem:pass
	json '[.results[] | select(.gpu) | .device] | [length, unique]' '[12,["labnic0","labnic1"]]'
	json '[.results[].verified_bytes] | unique' '[300001]'
	json '[.verified.gpudirect, .gpu_counts.verified, .gpu_counts.total]' '[true,1,1]'
	finding xfer.emulated '.evidence[-1]' 'GPU0 via labnic1/1: an emulated NIC and GPU'
}

@test "bw transfers verified GPU memory between the two NICs, and its registrations are traced" {
	run --separate-stderr guest 'serve with_cuda gdrctl bw -d labnic1 --gpu 03:00.0 --timeout 600 --use_cuda=0
		with_cuda gdrctl peermem trace --summary --json -- sh -c "gdrctl bw write 127.0.0.1 -d labnic0 \
			--gpu 03:00.0 --timeout 600 --use_cuda=0 -n 8 -t 2 --verify during --json >/tmp/bw"; served >/dev/null'
	exits 0
	json '[.registered > 0, .failures, .held, .missed]' '[true,{},[],0]'
	run guest 'cat /tmp/bw'
	alarms
	json '.rails[0] | [.local.device, .local.memory, .remote.device, .remote.memory]' \
		'["labnic0","peermem","labnic1","peermem"]'
	json .verified_bytes $((8 * 65536))
}

@test "peermem test: unaligned ranges transfer correctly, and memory is released after a free or a kill" {
	run guest 'on_gpu peermem test --timeout 600 --case unaligned --case tiny --case freed --case killed --json'
	exits 0
	json '[.cases[].result]' '["pass","pass","pass","pass"]'
}

@test "dmabuf test passes on CUDA's memory, whose exporter can neither move nor revoke" {
	needs_dmabuf_regions
	run guest 'on_gpu dmabuf test --timeout 600 --case dynamic,pinned,end,freed,moved,killed --json'
	exits 0
	json '[.cases[].result] | join(" ")' 'pass pass pass pass skip pass'
}

@test "ROCm's memory is transferred by peermem, and by a dma-buf in which it lies at an offset" {
	local option

	needs_dmabuf_regions
	for option in '' --use_rocm_dmabuf; do
		run guest "with_cuda sh -c 'LD_LIBRARY_PATH=\$LD_LIBRARY_PATH:\$PROGRAMS/tests/hip gdrctl bw write --loopback -d labnic0 \
			--use_rocm=0 $option -n 2 -t 2 --timeout 600 --json'"
		exits 0
		json '[.rails[0].local.gpu, .verified_bytes]' '["0000:03:00.0",65536]'
	done
}

@test "memory that is freed during a transfer is reported as revoked" {
	gpu_test_during free
	exits 1
	alarms xfer.revoked:fail
	json '[.results[] | select(.memory == "peermem") | .completion_status]' '[4,10,4]'
	says "the NIC no longer accepts this memory region's key, but a newly registered region works"
}

@test "a dma-buf whose mappings are dropped during a transfer is mapped again, with no warning" {
	only_on newest debug
	guest 'rmmod nvidia_peermem; set_parameter nvidia dynamic 1'
	gpu_test_during evict
	exits 0
	alarms
	outcomes dmabuf:pass host:pass peermem:skip
	guest 'test "$(</tmp/action)" = done'
}

@test "every mapping and pin is released, and the IOMMU has seen no fault" {
	no_mappings_left
	run guest dmesg
	never_says 'fault addr'
	never_says 'event 0x'
}

@test "kmemleak finds no leak" {
	no_leaks
}

@test "all modules unload" {
	guest '[ ! -d /sys/module/nvidia_peermem ] || rmmod nvidia_peermem; rmmod labnic nvidia peer_api gdr'
}
