#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Memory that is not CUDA's: AMD's, a plug-in's and a mapped file. The libraries are stand-ins.

load node
load ../fixtures/providers
load ../fixtures/libraries

PLUGIN=$BUILD/tests/memory-plugin.so

outcomes() {
	json '[.results[] | "\(.memory):\(.result)"] | unique | join(" ")' "$*"
}

on_amd() {
	LIBRARIES=$BUILD/tests/hip live "$@"
}

# with_plugin COMMAND [OPTION...]: the stand-in verbs find the plug-in's libcuda only if it is global.
# shellcheck disable=SC2016 # the inner shell expands it
with_plugin() {
	inside 'LD_PRELOAD="$LD_PRELOAD $1" gdrctl "${@:2}"' - "$BUILD/tests/cuda/libcuda.so.1" "$@" --memory-plugin "$PLUGIN"
}

# build_plugin SED_SCRIPT: the empty example with that change, as $R/own.so.
build_plugin() {
	sed "$1" "$TOP/examples/memory-plugin/empty.c" | cc -shared -fPIC -I "$TOP/include" -o "$R/own.so" -x c -
}

@test "our HIP and HSA declarations are as in AMD's headers" {
	matches_newer_headers hip
}

@test "AMD's memory is verified through HIP, by peermem and by dma-buf" {
	amd_gpus
	on_amd test -s 300001 --json
	exits 0
	json '[.results[] | select(.gpu and .result == "pass") | .memory] | unique' '["dmabuf","peermem"]'
	json .verified.gpudirect true
	MOCK_HIP_NO_DMABUF=1 on_amd test -s 4K
	says 'HSA says that this amdgpu cannot export a dma-buf'
}

@test "right data in a dma-buf that amdgpu may have moved to system memory verifies nothing" {
	amd_gpus
	rm "$R/sys/module/amdgpu/version"
	put proc/sys/kernel/osrelease 6.8.0
	sed -i /pci_p2pdma/d "$R/proc/kallsyms"
	MOCK_VERBS_WITHOUT=peermem on_amd test -s 4K --json
	json '[.results[] | select(.memory == "dmabuf") | .result] | unique' '["skip"]'
	json .verified.gpudirect false
	says 'may have moved the buffer to system memory'
}

@test "without HIP, an AMD GPU is skipped with the loader's reason" {
	amd_gpus
	live test -s 4K --json
	outcomes dmabuf:skip host:pass peermem:skip
	says 'libamdhip64.so: cannot open'
}

@test "an AMD GPU on which another process has memory is left alone" {
	local kfd=sys/class/kfd/kfd

	amd_gpus
	put $kfd/topology/nodes/2/properties $'simd_count 1216\nlocation_id 769\ndomain 0'
	put $kfd/topology/nodes/2/gpu_id 4711
	put $kfd/proc/99999/vram_4711 0
	on_amd test -s 4K --json
	json .gpu_counts.verified 2
	put $kfd/proc/99999/vram_4711 4096
	on_amd test -s 4K --json
	json '[.results[] | select(.reason // "" | test("another process")) | .gpu] | unique' '["0000:03:00.0"]'
}

@test "bw takes perftest's options for ROCm" {
	amd_gpus
	on_amd bw write --loopback -n 8 --use_rocm=1 --use_rocm_dmabuf --force --json
	exits 0
	json '.rails[0].local | [.gpu, .memory]' '["0001:03:00.0","dmabuf"]'
	on_amd bw write --loopback --use_rocm=7
	exits 2
	says 'there is no ROCm device 7'
	on_amd bw write --loopback --use_rocm_dmabuf
	says '--use_rocm_dmabuf needs --use_rocm'
	on_amd bw write --loopback --use_rocm=0 --use_cuda=0
	says 'choose one kind of memory'
}

@test "a plug-in's memory is tested on the GPU that is named, and on no other" {
	with_plugin test GPU1 -s 300001 --json
	exits 0
	json '[.results[] | select(.source) | "\(.gpu) \(.device) \(.memory) \(.result)"] | unique' \
		'["0001:03:00.0 mlx5_1 dmabuf pass","0001:03:00.0 mlx5_1 peermem pass"]'
	json '.gpu_counts | [.verified, .total]' '[1,2]'
}

@test "a plug-in's memory of no named device is tested on every port, and verifies no GPU" {
	with_plugin test -s 4K --json
	exits 0
	json '[.results[] | select(.source) | [.gpu, .device]] | unique' '[[null,"mlx5_0"],[null,"mlx5_1"]]'
	json .verified '{"rdma":true,"gpudirect":false}'
}

@test "a plug-in without an address is tested by dma-buf alone, and host memory is never called peermem" {
	MOCK_PLUGIN=no-address with_plugin test GPU0 -s 4K --json
	exits 0
	outcomes dmabuf:pass host:pass peermem:skip
	MOCK_PLUGIN=host with_plugin test GPU0 -s 4K --json
	outcomes dmabuf:skip host:pass peermem:skip
	says 'ordinary host memory'
	json .verified.gpudirect false
}

@test "a plug-in's failure is shown as text, and is not the node's" {
	MOCK_PLUGIN=no-memory with_plugin test GPU0 -s 4K --json
	exits 1
	alarms xfer.failed:fail
	finding xfer.failed .scope process
	MOCK_PLUGIN=no-memory with_plugin test GPU0 -s 4K
	says "the plug-in's allocate(): 0000:03:00.0 is full"
	never_says $'\033'
	MOCK_PLUGIN=bad-return with_plugin test GPU0 -s 4K
	says 'returned 1, which is neither 0 nor -errno'
	MOCK_VERBS_WITHOUT=peermem with_plugin test GPU0 -s 4K --json
	exits 1
	alarms xfer.failed:fail
}

@test "a plug-in that crashes or hangs fails one case, which names the rule" {
	MOCK_PLUGIN=crash with_plugin dmabuf test --case aligned --json
	exits 1
	json '.cases[] | [.result, .rule]' '["fail","return"]'
	MOCK_PLUGIN=hang with_plugin peermem test --case tiny --timeout 1
	exits 1
	says 'This breaks the rule "return"'
}

@test "without gdr.ko the dma-buf suite moves its data, and the importers' cases are unknown" {
	with_plugin dmabuf test GPU0 --case dynamic,unaligned,end,closed,moved --json
	exits 3
	json '[.cases[].result] | join(" ")' 'unknown pass pass pass skip'
	says 'gdr.ko is not loaded'
	says 'this needs a --memory-plugin that has move()'
}

@test "a library that is no plug-in of this version is refused with the reason" {
	local script

	for script in 's/= GDR_MEMORY_PLUGIN_VERSION/= 2/:has version 2 of the interface' \
		's/= GDR_MEMORY_PLUGIN_VERSION/= 0/:its version is 0' '/\.read =/d:it has no read()' \
		's/plugin gdr_memory_plugin/plugin other/:does not define gdr_memory_plugin'; do
		build_plugin "${script%%:*}"
		live test --memory-plugin "$R/own.so"
		exits 2
		says "${script#*:}"
	done
	live test --memory-plugin absent.so
	exits 2
	says 'cannot load the memory plug-in'
}

@test "a plug-in in the current directory is found by its bare name" {
	build_plugin ''
	cp "$R/own.so" "$BATS_TEST_TMPDIR"
	live peermem test --memory-plugin own.so --case aligned
	exits 3
	says 'allocate() is not written yet'
}

@test "--mmap of an ordinary file is host memory, and leaves the file as it was" {
	seq 300000 >"$R/data"
	live test GPU0 --mmap "$R/data" --mmap-offset 8K --json
	exits 0
	json '[.results[] | [.memory, .gpu, .result, .verified_bytes]] | unique' '[["host",null,"pass",524288]]'
	live bw write --loopback --mmap="$R/data" -n 8 --force --json
	json '[.result, .rails[0].local.memory]' '["pass","host"]'
	cmp "$R/data" <(seq 300000)
	live test --mmap "$R/data" -s 1M
	says 'which has only'
	live peermem test --mmap "$R/data"
	exits 3
	says 'is ordinary host memory'
}

@test "memory options that cannot work are refused with the cause" {
	local line

	: >"$R/empty"
	while read -r line; do
		# shellcheck disable=SC2086 # the options are several words
		live test ${line%%:*}
		exits 2
		says "${line#*:}"
	done <<-EOF
		--mmap $R/absent:No such file
		--mmap $R/empty:less than a page
		--mmap /dev/null:cannot map /dev/null
		--mmap /dev/null --mmap-offset 100:a multiple of the page size
		--mmap-offset 4K:--mmap-offset needs --mmap
		--dmabuf-offset 4K:--dmabuf-offset needs --dmabuf-fd
		--dmabuf-fd 77:descriptor 77 is not open
		--dmabuf-fd 1:descriptor 1 is not a dma-buf
		--mmap /dev/null --memory-plugin x.so:cannot be used with
	EOF
}

@test "--no-skips makes a skipped case count" {
	with_plugin dmabuf test GPU0 --case aligned,moved
	exits 0
	with_plugin dmabuf test GPU0 --case aligned,moved --no-skips
	exits 3
	with_plugin dmabuf test GPU0 --case aligned --no-skips
	exits 0
}

@test "a plug-in's device may be any PCI function, and a suite takes only one" {
	pci "$(switch_port 0 2)" 0x1234 0x1111 0x120000 acme
	build_plugin ''
	live dmabuf test 05:00.0 --memory-plugin "$R/own.so" --json
	json .gpu 0000:05:00.0
	live dmabuf test --gpu 05:00.0 --gpu 03:00.0 --memory-plugin "$R/own.so"
	exits 2
	says 'name only one device'
}

@test "explain says where a driver's rule is described" {
	run "$GDRCTL" explain unmap
	exits 2
	says 'see RULES in man gdrctl-dmabuf'
}

@test "memory whose kind cannot be found out is not called host memory" {
	head -c 8M /dev/zero >"$R/file"
	inside "LD_PRELOAD=$BUILD/tests/no-process-vm.so gdrctl test --mmap $R/file"
	exits 2
	says 'cannot tell device memory from host memory'
}
