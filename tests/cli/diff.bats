#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl diff`: each test saves the constructed node, changes it, and compares.

load node

baseline() {
	A=$BATS_TEST_TMPDIR/a.json
	"$GDRCTL" snapshot --sysroot "$R" -o "$A" "$@"
}

# differs STATUS FINDING...
differs() {
	replay diff "$A" --json
	exits "$1"
	alarms "${*:2}"
}

# edited BEFORE AFTER: two jq filters make the two sides.
edited() {
	jq "$1" "$A" >"$A.1"
	jq "$1 | $2" "$A" >"$A.2"
	run "$GDRCTL" diff "$A.1" "$A.2" --json "${@:3}"
}

changes() {
	json '[.changes[] | "\(.what) \(.before) \(.after)"] | join(", ")' "$*"
}

@test "a new kernel is a change; counters and an idle GPU's link speed are not" {
	baseline
	put proc/sys/kernel/osrelease 6.9.0-2
	put "$(port_dir mlx5_0)/counters/link_downed" 1
	set_link 0000:03:00.0 1 16
	set_link 0000:02:00.0 1 16
	differs 0
	changes "kernel $RELEASE 6.9.0-2"
	replay diff "$A"
	says 'No regression, 1 other change.'
}

@test "renamed NICs and renumbered buses are not lost devices, and an old warning is not new" {
	set_acs 0001:02:01.0 0x1d
	put sys/class/infiniband/mlx5_0/node_guid 0200:0000:0000:0001
	put sys/class/infiniband/mlx5_1/node_guid 0200:0000:0000:0002
	baseline
	sed 's/0001:/0007:/g; s/mlx5_0/was_0/g; s/mlx5_1/mlx5_0/g' "$A" >"$A.2"
	run "$GDRCTL" diff "$A" "$A.2" --json
	exits 0
	alarms
	json '[.changes[] | select(.what == "name") | .after]' '["was_0","mlx5_0"]'
}

@test "a lost GPU, a lost RDMA device and a port that went down are one finding each" {
	baseline
	cp -a "$R" "$R.whole"
	rm -r "${R:?}/$(pci_dir 0000:03:00.0)" "$R/sys/bus/pci/devices/0000:03:00.0"
	differs 1 pcie.device-lost:fail
	finding pcie.device-lost .subjects '["0000:03:00.0"]'
	R=$R.whole
	port_state mlx5_1 '1: DOWN' '2: Polling'
	replay diff "$A" --json
	exits 1
	json '[.findings[] | select(.subjects | index("mlx5_1/1"))] | length' 1
	remove_nic 1
	rm -r "${R:?}/$(pci_dir 0001:04:00.0)" "$R/sys/bus/pci/devices/0001:04:00.0"
	replay diff "$A" --json
	finding port.lost .subjects '["mlx5_1"]'
	never_says pcie.device-lost
	replay diff "$A" --junit
	says '<failure message="mlx5_1: RDMA device present -&gt; gone"/>'
}

@test "a lost registration method is a regression even while the other works, unless it is silenced" {
	baseline
	unload nvidia_peermem
	differs 1 gpu.way-lost:fail
	replay diff "$A" --ignore gpu.way-lost
	exits 0
	mv "$A" "$A.old"
	baseline
	run "$GDRCTL" diff "$A" "$A.old"
	exits 0
	says 'peermem no -> yes'
}

@test "a narrower link, a slower port, ACS redirect and IOMMU translation are regressions" {
	baseline
	edited . '(.node.pci[] | select(.address == "0000:01:00.0") | .config.width) = 8'
	exits 1
	alarms pcie.link-worse:fail
	edited . '.node.rdma[].ports[0].rate_mbps = 200000'
	alarms port.rate-worse:fail
	edited . '(.node.pci[] | select(.address == "0000:02:01.0") | .config.acs_ctrl) = 29'
	exits 1
	alarms pcie.acs-redirect:warn
	edited . '(.node.pci[] | select(.address == "0000:02:01.0") | .config.acs_ctrl) = 29' --ignore pcie.acs-redirect
	alarms pcie.acs-returned:fail
	edited . '(.node.pci[] | select(.role == "nic")) += {iommu_group: 3, iommu_type: "DMA"}'
	exits 1
	json '[.regressions[].what] | index("IOMMU translation") != null' true
	json '[.findings[].id | startswith("iommu.")] | [length, all]' '[1,true]'
	run "$GDRCTL" explain iommu.returned
	exits 0
}

@test "a lost P2PDMA verdict is a regression, and an unreadable one is unknown" {
	local peers='(.node.pci[] | select(.address == "0000:03:00.0") | .peers)'
	baseline
	edited "$peers = [{address: \"0000:04:00.0\", verdict: \"yes\"}]" "${peers}[0].verdict = \"not-built\""
	exits 1
	alarms pcie.p2p-lost:fail
	edited "$peers = [{address: \"0000:04:00.0\", verdict: \"yes\"}]" "$peers = []"
	exits 3
	alarms verbs.no-longer-read:unknown
}

@test "what can no longer be read is unknown, not a regression" {
	baseline
	truncate -s 64 "$R/sys/bus/pci/devices/0000:02:01.0/config"
	replay diff "$A" --json
	exits 3
	json .regressions '[]'
	edited . '.node.rdma = [] | .node.rdma_list = {state: "denied"}'
	exits 3
	json .regressions '[]'
}

@test "bandwidth and latency are compared with a tolerance" {
	# shellcheck disable=SC2016 # jq expands it
	local results='.tested = true | .results = [("write", "read", "send") as $op |
		{port: "mlx5_0/1", memory: "host", op: $op, result: "pass"}] | .results[0] += {bandwidth_gbps: 380, latency_us: 2}'
	baseline
	edited "$results" '.results[0] += {bandwidth_gbps: 350, latency_us: 2.4}'
	exits 0
	edited "$results" '.results[0].bandwidth_gbps = 330'
	alarms xfer.worse:fail
	edited "$results" '.results[0].bandwidth_gbps = 330' --tolerance 15
	exits 0
	edited "$results" '.results[0].latency_us = 2.6'
	exits 1
	edited "$results" '.results[1] += {result: "skip", reason: "busy"}'
	exits 3
	edited "$results" 'del(.results[0].bandwidth_gbps)'
	exits 3
	edited "$results" '.results = []'
	exits 3
	edited "$results | .node.rdma[0].software = true" '.results[0].bandwidth_gbps = 100'
	exits 0
	replay diff "$A.1"
	says 'its transfers are not compared'
}

@test "a redacted snapshot matches its node" {
	roce 0 192.0.2.1
	put sys/class/infiniband/mlx5_0/node_guid 0c42:a103:0012:3456
	baseline --redact
	differs 0
	changes 'host [host] node'
}

@test "a mount that loses its direct route is a regression, and a kernel parameter a change" {
	needs_corpus
	tar -xf "$CORPUS/constructed/rocky-storage.tar.xz" -C "$BATS_TEST_TMPDIR"
	R=$BATS_TEST_TMPDIR/rocky-storage
	baseline
	sed -i 's/$/ pci=realloc/' "$R/proc/cmdline"
	differs 0
	changes 'kernel parameters none pci=realloc'
	grep -rl data=ordered "$R/proc" | xargs sed -i 's/data=ordered/data=journal/'
	differs 1 gpu.way-lost:fail
	finding gpu.way-lost .subjects '["/scratch"]'
}
