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

@test "healthy-8gpu is ready for RDMA and GPUDirect, and its status fits one screen" {
	unpack healthy-8gpu
	diagnose --strict
	exits 0
	verdicts ready ready
	alarms
	replay status
	[ "$(wc -l <<<"$output")" -le 40 ]
	[ "$(wc -L <<<"$output")" -le 100 ]
}

@test "image-without-verbs has one failure, whose fix names the packages" {
	unpack image-without-verbs
	diagnose
	alarms verbs.no-library:fail
	says 'apt-get install libibverbs1 ibverbs-providers'
}

@test "spark-before has its two faults and its two hints" {
	unpack spark-before
	diagnose
	alarms nccl.transport:warn roce.no-address:warn
	verdicts degraded unsupported
	says 'NCCL_IB_DISABLE=1 (/etc/nccl.conf:1)'
	finding roce.no-address .subjects '["roceP2p1s0f1/1","enP2p1s0f1np1"]'
	finding roce.mtu-small .severity info
	finding roce.gid-moved '.evidence[0]' 'rocep1s0f1/1 has 198.18.0.1 at GID index 5'
}

@test "config space is decoded as lspci decodes it" {
	needs_corpus
	local dump bdf want checked=0
	for dump in "$CORPUS"/pci-config/*.txt; do
		for bdf in $(lspci -F "$dump" -d '*:*' -D | cut -d' ' -f1); do
			want=$(lspci -F "$dump" -vvv -s "$bdf" 2>/dev/null | tr -d '\n')
			[[ $want =~ DevCtl:.*MaxPayload\ ([0-9]+)\ bytes,\ MaxReadReq.*LnkSta:.Speed\ ([0-9.]+)GT/s[^,]*,\ Width\ x([0-9]+) ]] || continue
			link=${BASH_REMATCH[*]:1}
			printf %b "$(lspci -F "$dump" -xxxx -s "$bdf" | sed -n 's/^[0-9a-f]*: //p' | tr '\n' ' ' | sed 's/\([0-9a-f]\{2\}\) /\\x\1/g')" \
				>"$R/sys/bus/pci/devices/0000:03:00.0/config"
			replay topo --json
			output=$(jq '.functions[] | select(.pci == "0000:03:00.0")' <<<"$output")
			json '"\(.payload_bytes) \(.speed_mts / 1000) \(.width)"' "$link"
			if [[ $want =~ ACSCtl:.SrcValid(.)\ TransBlk.\ ReqRedir(.)\ CmpltRedir(.) ]]; then
				# shellcheck disable=SC2016 # jq's variables
				json '.acs as $acs | [("SV", "RR", "CR") as $bit | if $acs | contains($bit) then "+" else "-" end] | join(" ")' "${BASH_REMATCH[*]:1}"
			else
				json '.acs == "absent" or .acs == "unknown"' true
			fi
			checked=$((checked + 1))
		done
	done
	[ "$checked" -ge 20 ]
}

@test "real NCCL logs show the transport, and whether GPUDirect was used" {
	needs_corpus
	local case
	for case in 'ib-gdrdma-channels yes 0' 'ib-nccl-2.5 unknown 1' 'roce-gdr-disabled no 1' 'socket-no-libibverbs no 1'; do
		run "$GDRCTL" nccl --json --log "$CORPUS/nccl-logs/${case%% *}.log"
		json '"\(.log.gpudirect) \(.findings | length)"' "${case#* }"
	done
	json '.log | [.version, .transport]' '["2.25.1","Socket"]'
	says 'could not open libibverbs'
	alarms # it has one rank
	run "$GDRCTL" nccl --json --log "$CORPUS/nccl-logs/roce-gdr-disabled.log"
	json .log.ports '["mlx5_0:1/RoCE","mlx5_1:1/RoCE"]'
}

@test "real topology files are read, and decide the distances between a guest's devices" {
	needs_corpus
	local file
	put etc/nccl.conf NCCL_TOPO_FILE=/etc/topo.xml
	for file in "$CORPUS"/nccl-xml/*.xml; do
		cp "$file" "$R/etc/topo.xml"
		replay nccl --json
		json .nccl.topology_file /etc/topo.xml
	done
	rm -r "$R"/sys/bus/pci/devices/* "$R"/sys/class/infiniband*/*
	gpu pci0003:00/0003:00:00.0 0
	nic pci0101:00/0101:00:00.0 0
	nic pci0103:00/0103:00:00.0 1
	cp "$CORPUS/nccl-xml/azure-ndv4-topo.xml" "$R/etc/topo.xml"
	replay nccl --json
	json '.nccl.gpus[0] | [.nic, .path, .tries_gpudirect]' '["mlx5_1","PIX","yes"]'
	verdicts ready ready
}

@test "spark-after has no alarm, and no fix for GPUDirect" {
	unpack spark-after
	diagnose
	alarms
	verdicts ready unsupported
	finding gpu.unsupported .fix ''
}

@test "rocky-storage is ready" {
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
