#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl test` on stand-in verbs and CUDA libraries. It proves our logic, not any hardware.

load node

outcomes() {
	json '[.results[] | "\(.memory):\(.result)"] | unique | join(" ")' "$*"
}

first_failure() {
	json "[.results[] | select(.result == \"fail\")][0] | $1" "$2"
}

@test "every port, kind of memory and operation is verified" {
	MOCK_CUDA_LOG=$R/calls live test --json
	exits 0
	json '.results | length' 18
	outcomes dmabuf:pass host:pass peermem:pass
	json '[.results[].verified_bytes] | unique' '[4194304]'
	json '[.results[] | select(.gpu) | "\(.gpu) \(.device)"] | unique' '["0000:03:00.0 mlx5_0","0001:03:00.0 mlx5_1"]'
	json .verified '{"rdma":true,"gpudirect":true}'
	[ "$(grep -c cuMemAlloc "$R/calls")" = "$(grep -c cuMemFree "$R/calls")" ]
	[ "$(grep -c CtxRetain "$R/calls")" = "$(grep -c CtxRelease "$R/calls")" ]
	grep -q cuFlushGPUDirectRDMAWrites "$R/calls"
}

@test "an odd size is verified, on the chosen device only" {
	live test -d 0001:04:00.0 -s 262147 --json
	json '[.results[] | [.device, .verified_bytes]] | unique' '[["mlx5_1",262147]]'
}

@test "a dropped write is named by its offset" {
	MOCK_VERBS_FAULT=drop live test --json
	exits 1
	outcomes dmabuf:fail host:fail peermem:fail
	first_failure '[.step, .offset_bytes, .verified_bytes]' '["compare",524288,0]'
	says 'offset 524288: the data never arrived'
	alarms xfer.corrupt:fail
}

@test "one flipped bit is named by its offset" {
	MOCK_VERBS_FAULT=flip live test
	exits 1
	says 'offset 525289: bit 5 is flipped'
	says 'RDMA: needs-configuration, not verified'
}

@test "a shifted page is named, with where it came from" {
	MOCK_VERBS_FAULT='shift' live test
	exits 1
	says 'offset 528384: found the data meant for offset 532480'
}

@test "data from an earlier transfer is called stale" {
	MOCK_VERBS_FAULT=stale live test -d mlx5_0
	exits 1
	says 'stale data from an earlier transfer'
}

@test "corruption in GPU memory alone leaves RDMA ready" {
	MOCK_VERBS_FAULT=flip MOCK_VERBS_ONLY=gpu live test --json
	verdicts ready needs-configuration
	json .verified '{"rdma":true,"gpudirect":false}'
}

@test "a failed GPU transfer turns the ACS warning into the one failure" {
	set_acs 0000:02:01.0 0x1d
	live test -d mlx5_0 --json
	alarms pcie.acs-redirect:warn
	MOCK_VERBS_FAULT=status MOCK_VERBS_ONLY=gpu live test -d mlx5_0 --json
	alarms pcie.acs-redirect:fail
	first_failure '[.step, .completion_status]' '["complete",4]'
}

@test "a registration method that the node does not offer is skipped while the other works" {
	unload nvidia_peermem
	MOCK_VERBS_WITHOUT=peermem live test --json
	exits 0
	outcomes dmabuf:pass host:pass peermem:skip
	says 'nvidia_peermem is not loaded'
	json .verified.gpudirect true
}

@test "a registration method that should work and does not is a failed transfer" {
	MOCK_VERBS_WITHOUT=peermem live test --json
	exits 1
	outcomes dmabuf:pass host:pass peermem:fail
	finding peermem.unavailable .severity info
}

@test "when both registration methods are refused, there is one finding and no fallback to host memory" {
	MOCK_VERBS_WITHOUT=both live test --json
	exits 1
	outcomes dmabuf:fail host:pass peermem:fail
	alarms gpu.no-registration:fail
	first_failure '[.step, .errno]' '["register",14]'
}

@test "CUDA's failures name their step" {
	MOCK_CUDA_FAIL=cuMemAlloc_v2:2 live test --json
	first_failure .step allocate
	says "the GPU's memory is full"
	MOCK_CUDA_FAIL=cuMemGetHandleForAddressRange:801 live test --json
	first_failure '[.memory, .step]' '["dmabuf","export"]'
	MOCK_CUDA_FAIL=cuInit:802 live test
	says nvidia-fabricmanager
}

@test "a GPU that CUDA calls incapable is unsupported, not broken" {
	MOCK_CUDA_WITHOUT=116 live test --json
	exits 0
	outcomes dmabuf:skip host:pass peermem:skip
	verdicts ready unsupported
}

@test "a completion that never comes hits the time limit" {
	remove_nic 1
	MOCK_VERBS_FAULT=silence MOCK_VERBS_ONLY=gpu MOCK_CUDA_WITHOUT=124 live test --timeout 1 -s 1M --json
	first_failure '[.step, .errno]' '["complete",110]'
}

@test "a driver that hangs or crashes fails only its own path" {
	MOCK_VERBS_FAULT=hang MOCK_VERBS_ONLY=gpu live test -d mlx5_0 --timeout 1 --json
	outcomes dmabuf:fail host:pass peermem:fail
	first_failure '[.step, .errno]' '["register",110]'
	MOCK_VERBS_FAULT=crash MOCK_VERBS_ONLY=gpu live test --json
	outcomes dmabuf:fail host:pass peermem:fail
	says 'the process died'
}

@test "a crash is not taken for a refusal, even where the other registration method works" {
	unload nvidia_peermem
	MOCK_VERBS_FAULT=crash MOCK_VERBS_ONLY=gpu live test --json
	alarms xfer.failed:fail
}

@test "ACS redirect does not excuse wrong data" {
	set_acs 0000:02:01.0 0x1d
	MOCK_VERBS_FAULT=flip MOCK_VERBS_ONLY=gpu live test -d mlx5_0 --json
	alarms pcie.acs-redirect:warn xfer.corrupt:fail
}

@test "a wrong libcuda, no visible GPU and MPS are the job's fault, and do not drain the node" {
	local error
	for error in '34 stubs directory' '100 container a GPU' '803 other libcuda' '804 compat directory' \
		'805 CUDA_MPS_PIPE_DIRECTORY'; do
		MOCK_CUDA_FAIL=cuInit:${error%% *} live test -d mlx5_0 -s 4K --json
		finding xfer.failed "[.scope, (.fix | contains(\"${error#* }\"))]" '["process",true]'
	done
	MOCK_CUDA_FAIL=cuInit:34 live check --test --timeout 60
	exits 0
	MOCK_CUDA_FAIL=cuInit:34 live bw write --loopback --use_cuda=0
	says 'stubs directory'
	MOCK_CUDA_FAIL=cuInit:802 live test -d mlx5_0 -s 4K --json
	finding xfer.failed .scope node
}

@test "--bandwidth judges each path against its ceiling" {
	set_link 0000:04:00.0 4 8
	MOCK_CUDA_WITHOUT=124 live test -d mlx5_0 --bandwidth --json
	json '[.bandwidth[] | [.path, .ceiling_gbps]]' '[["mlx5_0/1",115.228],["mlx5_0/1 GPU0 peermem",115.228]]'
	says 'the PCIe link of 0000:04:00.0, 16 GT/s x8'
}

@test "a hang while releasing is not a pass" {
	MOCK_VERBS_FAULT=hang-release MOCK_VERBS_ONLY=gpu live test -d mlx5_0 --timeout 1 --json
	exits 1
	first_failure .step release
}

@test "a GPU that another process uses is left alone without --force" {
	make_busy_wrapper
	GDRCTL=$R/busy live test --json
	json '[.results[] | select(.gpu) | "\(.gpu) \(.result)"] | unique' '["0000:03:00.0 skip","0001:03:00.0 pass"]'
	GDRCTL=$R/busy live test --force --json
	outcomes dmabuf:pass host:pass peermem:pass
}

@test "when every test is skipped the exit status is 3" {
	nic "$(switch_port 0 2)" 2
	port_state mlx5_2 '1: DOWN' '3: Disabled'
	put "$(port_dir mlx5_2)/lid" 0xffff
	live test -d mlx5_2 --json
	exits 3
	outcomes host:skip
}

@test "a GPU whose memory gdrctl cannot allocate is skipped, with the reason" {
	pci "$(switch_port 0 2)" 0x8086 0xe211 0x030000 xe
	live test --json
	json '[.results[] | select(.gpu == "0000:05:00.0") | [.result, .reason]] | unique' \
		'[["skip","gdrctl cannot allocate memory on an Intel GPU; use --memory-plugin or --mmap to supply its memory"]]'
}
