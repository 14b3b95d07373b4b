#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Which pairs of GPU and NIC `gdrctl test` tries, and what it then calls verified.

load node

pairs() {
	json '[.results[] | select(.gpu) | "\(.gpu[:4]):\(.device)"] | unique | join(" ")' "$*"
}

@test "the pair that is asked for is tested, however the GPU is named" {
	local name
	for name in GPU0 0000:03:00.0 '--gpu 0000:03:00.0' '--gpu GPU0'; do
		# shellcheck disable=SC2086 # it may be two words
		live test -s 4K -d mlx5_1 $name --json
		exits 0
		pairs 0000:mlx5_1
		json .gpu_counts '{"total":2,"verified":1,"failed":0,"skipped":0}'
	done
	live test -d mlx5_1 GPU7
	exits 2
	says "there is no GPU 'GPU7'; this node has GPU0, GPU1"
}

@test "a GPU alone goes through its nearest NIC, and --gpu alone does not narrow the test" {
	live test -s 4K GPU1 --json
	pairs 0001:mlx5_1
	live test -s 4K --gpu 0001:03:00.0 --json
	pairs 0000:mlx5_0 0001:mlx5_1
}

@test "--all-pairs tries every pair, and gdrcopy once for each GPU" {
	live test -s 4K --all-pairs --json
	exits 0
	pairs 0000:mlx5_0 0000:mlx5_1 0001:mlx5_0 0001:mlx5_1
	json '[(.gdrcopy | length), .gpu_counts.verified]' '[2,2]'
	live test -s 4K --all-pairs -d mlx5_0 --json
	pairs 0000:mlx5_0 0001:mlx5_0
	live test -s 4K -d all GPU1 --json
	pairs 0001:mlx5_0 0001:mlx5_1
}

@test "a far pair that is refused has a finding, which does not blame the node" {
	MOCK_VERBS_WITHOUT=both live test -s 4K -d mlx5_1 GPU0 --json
	exits 1
	alarms gpu.no-registration:fail
	finding gpu.no-registration '[.scope, .subjects]' '["process",["0000:03:00.0","mlx5_1/1"]]'
}

@test "failed transfers on a far pair do not blame the node" {
	MOCK_VERBS_FAULT=drop MOCK_VERBS_ONLY=gpu live test -s 1M -d mlx5_1 GPU0 --json
	exits 1
	finding xfer.corrupt '[.scope, (.fix | contains("crosses the CPU"))]' '["process",true]'
	never_says 'out of service'
	MOCK_VERBS_FAULT=drop MOCK_VERBS_ONLY=gpu live test -s 1M -d mlx5_1 GPU0 --ignore xfer.corrupt
	says 'not verified: failed on 1 of 2 GPUs'
}

@test "verified says how many GPUs of how many, and is false if one was skipped" {
	live test -s 4K
	says 'GPUDirect: ready, verified on 2 of 2 GPUs'
	live test -s 4K -d mlx5_0
	says 'verified on only 1 of 2 GPUs (1 not selected)'
	make_busy_wrapper
	GDRCTL=$R/busy live test -s 4K
	says 'verified on only 1 of 2 GPUs (1 skipped)'
	GDRCTL=$R/busy live test -s 4K --json
	json '[.verified.gpudirect, .gpu_counts]' '[false,{"total":2,"verified":1,"failed":0,"skipped":1}]'
}

@test "verified is false where one registration method passes and the other fails" {
	MOCK_VERBS_WITHOUT=peermem live test -s 4K --json
	json '[.verified.gpudirect, .gpu_counts.failed]' '[false,2]'
}

@test "test does not advise running itself, after a failure or a skip" {
	pci "$(switch_port 0 0)" 0x10ee 0x5004 0x120000 xocl
	MOCK_VERBS_FAULT=flip MOCK_VERBS_ONLY=gpu live test -s 1M -d mlx5_0 --gpu 03:00.0 --json
	alarms xfer.corrupt:fail
	never_says 'gdrctl test'
	MOCK_CUDA_FAIL=cuInit:999 live test -s 4K -d mlx5_0 --gpu 03:00.0 --json
	alarms gpu.no-registration:unknown
	says 'the transfer was skipped: cuInit'
	never_says 'gdrctl test'
}

@test "an accelerator's memory is its largest BAR" {
	pci "$(switch_port 0 2)" 0x1af4 0x1110 0x050000
	set_bar1 "sys/devices/$(switch_port 0 2)" $((1 << 30))
	diagnose --gpu 05:00.0
	json '.gpus[] | select(.pci == "0000:05:00.0") | .bar1_bytes' $((1 << 30))
}
