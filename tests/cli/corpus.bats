#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Files from real machines, and whole nodes, that are kept outside the project.

load node

unpack() {
	needs_corpus
	tar -xf "$CORPUS/constructed/$1.tar.xz" -C "$BATS_TEST_TMPDIR"
	R=$BATS_TEST_TMPDIR/$1
}

@test "all 188 published topology cells match" {
	needs_corpus
	local file total=0
	for file in "$CORPUS"/topology/*.json; do
		R=$BATS_TEST_TMPDIR/${file##*/}
		jq -r '.devices[] | "NUMA=\(.numa_node) pci \(.sysfs_path) " +
			(if .kind == "gpu" then "0x10de 0x1 0x030200" else "0x15b3 0x1 0x020000" end)' "$file" |
			R=$R bash -e <(cat "$TOP/tests/fixtures/sysroot.bash" -)
		replay topo --json
		run jq -r --slurpfile want "$file" '. as $got | $want[0] |
			(.devices | map({(.name): (.sysfs_path | split("/") | last)}) | add) as $bdf |
			.matrix | to_entries[] | .key as $row | .value | to_entries[] | . as $cell |
			$got.pairs[] | select(([.a, .b] | sort) == ([$bdf[$row], $bdf[$cell.key]] | sort)) |
			if .path == $cell.value then "match" else "wrong: \($row) \($cell.key)" end' <<<"$output"
		never_says wrong
		total=$((total + ${#lines[@]}))
	done
	[ "$total" = 188 ]
}

@test "healthy-8gpu is ready twice, on one screen" {
	unpack healthy-8gpu
	diagnose --strict
	exits 0
	verdicts ready ready
	alarms
	replay status
	[ "$(wc -l <<<"$output")" -le 40 ]
	[ "$(wc -L <<<"$output")" -le 100 ]
}

@test "image-without-verbs has one failure, with its packages" {
	unpack image-without-verbs
	diagnose
	alarms verbs.no-library:fail
	says 'apt-get install libibverbs1 ibverbs-providers'
}

@test "N07: spark-after has no alarm, and no fix for GPUDirect" {
	unpack spark-after
	diagnose
	alarms
	verdicts ready unsupported
	finding gpu.unsupported .fix ''
}

@test "N19: rocky-storage is ready" {
	unpack rocky-storage
	diagnose
	alarms
	verdicts ready ready
}

@test "real InfiniBand sysfs trees are read" {
	needs_corpus
	rm -r "$R"/sys/class/infiniband*
	tar -xf "$CORPUS/infiniband/gpud-h100.tar.gz" -C "$R"
	diagnose
	json '[.devices[].ports[] | select(.link_layer == "InfiniBand") | .rate_mbps] | [length, unique]' '[8,[400000]]'
	rm -r "$R"/sys/class/infiniband
	tar -xf "$CORPUS/infiniband/procfs-fixtures.tar.gz" -C "$R"
	diagnose
	json '[.devices[] | "\(.name):\(.ports | length)"]' '["hfi1_0:1","mlx4_0:2","mlx5_0:1"]'
}

@test "real NVIDIA driver files are read" {
	needs_corpus
	local case
	for case in 'open-565 565. true' 'open-525 525. true' 'proprietary-384 384. false'; do
		cp "$CORPUS/nvidia-proc/version-${case%% *}.txt" "$R/proc/driver/nvidia/version"
		diagnose
		json '.system | "\(.nvidia_driver[:4]) \(.nvidia_open)"' "${case#* }"
	done
	cp "$CORPUS/nvidia-proc/information-l4.txt" "$R/proc/driver/nvidia/gpus/0000:03:00.0/information"
	diagnose
	json '.gpus[0].model' 'NVIDIA L4'
}
