#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl fleet compare` on snapshots of constructed nodes.

load node

# save HOST...: the node as it is now, under each of those names.
save() {
	local host
	D=$BATS_TEST_TMPDIR/fleet
	mkdir -p "$D"
	for host in "$@"; do
		put proc/sys/kernel/hostname "$host"
		"$GDRCTL" snapshot --sysroot "$R" -o "$D/$host.json"
	done
}

compare() {
	run --separate-stderr "$GDRCTL" fleet compare "$@"
}

# Three alike, n04 with a narrow link, and n05, which cannot be reached.
five() {
	save n01 n02 n03
	set_link 0001:04:00.0 5 8
	put sys/bus/pci/devices/0001:04:00.0/current_link_width 8
	save n04
}

sees_five() {
	says 'alike n[01-03]: 3 of 4 nodes'
	says 'differs n04: mlx5_1 at x8, the other 3 at x16'
	says "silent n05: "
	exits 3
}

@test "nodes that are alike share one line, and the others show only their differences" {
	save n008 n009 n010 n012 login
	compare "$D" --strict
	exits 0
	[ "$output" = 'alike     login,n[008-010,012]: 5 of 5 nodes' ]
	put sys/class/infiniband/mlx5_0/fw_ver 28.39.1002
	put sys/class/infiniband/mlx5_1/fw_ver 28.39.1002
	save n007
	compare "$D"/*.json
	exits 0
	says 'n007: mlx5_0, mlx5_1 with firmware 28.39.1002, the other 5 with firmware 28.43.1014'
	[ ${#lines[@]} = 2 ]
	compare "$D" --strict --json
	exits 1
	json '[.groups[].hostlist]' '["login,n[008-010,012]","n007"]'
}

@test "a missing device and a port that is down are one difference each" {
	rm "$R"/sys/bus/pci/devices/000?:03:00.0
	save n1 n2 n3
	port_state mlx5_0 '1: DOWN' '2: Polling'
	put "$(port_dir mlx5_0)/rate" '10 Gb/sec (4X SDR)'
	remove_nic 1
	save n4
	compare "$D" --json
	json '[.differences[].summary]' '["mlx5_0/1 down, the other 3 active","mlx5_1 missing, the other 3 present"]'
}

@test "an MTU, a GID type or an NCCL setting that disagrees is a conflict" {
	roce 0 10.0.0.1
	put etc/nccl.conf NCCL_IB_TC=106 NCCL_DEBUG=WARN
	save n1 n2 n3
	put sys/class/net/eth0/mtu 1500
	save n4
	put sys/class/net/eth0/mtu 9000
	put etc/nccl.conf NCCL_IB_GID_INDEX=2
	save n5
	compare "$D"
	exits 1
	says 'conflict n4: mlx5_0/1 with RoCE MTU 1024, the other 4 with RoCE MTU 4096'
	says 'conflict n5: NCCL_IB_TC unset, the other 4 set to 106'
	says 'conflict n5: mlx5_0/1 with RoCE v1 on IPv4, the other 4 with RoCE v2 on IPv4'
	says 'differs n5: NCCL_DEBUG unset'
}

@test "a node that cannot use its NICs differs, and in a tie both sides are named" {
	save n1
	rm "$R/dev/infiniband/uverbs1" "$R/$LIBDIR/libibverbs.so.1"
	save n2
	compare "$D"
	says 'n2: mlx5_1 without a uverbs device, n1 with a uverbs device'
	says 'n2: the node without libibverbs, n1 with libibverbs'
	never_says alike
}

@test "what a node could not read is a difference, not a conflict" {
	roce 0 10.0.0.1
	save n1 n2
	rm "$R/sys/class/net/eth0/mtu"
	mkdir "$R/sys/class/net/eth0/mtu"
	save n3
	compare "$D"
	exits 0
	says 'differs n3: mlx5_0/1 with RoCE MTU unknown'
}

@test "broken, empty and absent files are listed" {
	save n1 n2
	head -c 5000 "$D/n1.json" >"$D/n3.json"
	: >"$D/n4.json"
	"$GDRCTL" status --json --sysroot "$R" >"$D/n5.json"
	gzip <"$D/n1.json" >"$D/n6.json"
	echo 'Permission denied' >"$D/n7"
	sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$D/n2.json"
	compare "$D" --hosts 'n[1-9]' --json
	exits 3
	json '[.nodes, [.broken[].hosts[]], [.silent[].hostlist]]' '[2,["n3","n5","n6","n7"],["n4","n[8-9]"]]'
	says 'is truncated'
	compare "$D/n4.json"
	exits 2
	compare /nowhere
	exits 2
}

@test "nodes that share a host name are named after their files" {
	save localhost
	cp "$D/localhost.json" "$D/a1.json"
	mv "$D/localhost.json" "$D/a2.json"
	compare "$D"
	says 'a[1-2]: 2 of 2'
}

@test "the output of real clush is read, with and without -b" {
	command -v clush >/dev/null || skip "no clush"
	five
	local flag
	for flag in -q -b; do
		compare - < <(clush ${flag#-q} -R exec -w 'n[01-05]' "echo Welcome; cat '$D/%h.json'" 2>&1)
		sees_five
	done
}

@test "the output of real pdsh is read" {
	command -v pdsh >/dev/null || skip "no pdsh"
	five
	compare - < <(pdsh -R exec -w 'n[01-05]' cat "$D/%h.json" 2>&1)
	sees_five
}

@test "lines labelled by srun -l are read, even if interleaved and split anywhere" {
	five
	local rank
	for rank in 1 2 3 4; do
		jq -c . "$D/n0$rank.json" | fold -w 97 | sed "s/^/ $rank: /" >"$R/rank$rank"
	done
	compare - < <(paste -d '\n' "$R"/rank?; printf '%s\n' ' 5: slurmstepd: error: execve()' \
		'srun: error: n05: task 5: Killed' 'srun: error: Node failure on n06')
	sees_five
	says '2 more had no usable snapshot'
	says 'n05: slurmstepd: error: execve() silent n06: node failure'
}

@test "control characters in names are escaped" {
	save n1 n2
	mv "$R/sys/class/infiniband/mlx5_0" "$R/sys/class/infiniband/"$'a\e[2J\t"\n{'
	save $'n\e3'
	compare "$D"
	says 'n\x1b3: a\x1b[2J\x09"\x0a{ present, the other 2 missing'
	never_says $'\e'
}

@test "in files joined by cat, a truncated snapshot does not affect the others" {
	five
	local cut
	for cut in '-c 3000' '-c 3007' '-n 200'; do
		# shellcheck disable=SC2086 # it has two words
		{ cat "$D/n01.json" && head $cut "$D/n01.json" && cat "$D"/n0[2-4].json; } >"$D/.all"
		compare "$D/.all"
		exits 3
		says 'alike n[01-03]: 3 of 4 nodes'
		says 'n04: mlx5_1 at x8'
		says 'the snapshot is truncated'
	done
}

@test "a switch's narrow uplink is one difference" {
	save n1 n2
	set_link 0001:01:00.0 5 4
	put sys/bus/pci/devices/0001:01:00.0/current_link_width 4
	save n3
	compare "$D"
	says 'n3: GPU1, mlx5_1 under an uplink at x4, the other 2 under an uplink at x16'
	[ ${#lines[@]} = 2 ]
}

@test "snapshots that share a name, a line or a subfolder are all compared" {
	save n1 n2
	set_link 0001:04:00.0 5 8
	put sys/bus/pci/devices/0001:04:00.0/current_link_width 8
	save n3
	local n
	compare - < <(for n in 1 2 3; do "$GDRCTL" snapshot --redact --from "$D/n$n.json" | sed "s/^/$n: /"; done)
	says '[host]#3: mlx5_1 at x8, the other 2 at x16'
	compare - < <(jq '.node.system.hostname = "localhost"' "$D"/n?.json)
	says 'localhost#3: mlx5_1 at x8, the other 2 at x16'
	compare - < <(jq -jc . "$D"/n?.json)
	says 'alike n[1-2]: 2 of 3 nodes'
	compare - < <(jq -sc . "$D"/n?.json)
	says 'alike n[1-2]: 2 of 3 nodes'
	compare - < <(for n in 1 2 3; do printf 'h%s: %s' $n "$(jq -c . "$D/n$n.json")"; done)
	says 'alike h[1-2]: 2 of 3 nodes'
	compare - < <(jq -c . "$D/n1.json" | cut -c -900 && jq -c . "$D"/n[23].json)
	says 'n3: mlx5_1 at x8, n2 at x16'
	says 'the snapshot is truncated'
	for n in 15 20 900; do
		compare - < <(head -c $n "$D/n1.json" && cat "$D"/n[23].json)
		says 'n3: mlx5_1 at x8, n2 at x16'
		says 'the snapshot is truncated'
	done
	compare - < <(for n in 1 2 3; do printf '\xef\xbb\xbf%s text' "$(jq -c . "$D/n$n.json")"; done)
	says 'alike n[1-2]: 2 of 3 nodes'
	compare - < <(for n in 1 2 3; do printf 'Welcome%s\n' "$(<"$D/n$n.json")"; done)
	says 'alike n[1-2]: 2 of 3 nodes'
	ln -s n1.json "$D/latest.json"
	mkdir -p "$D/rack/b" "$D/old"
	mv "$D/n3.json" "$D/rack/b"
	ln -s .. "$D/rack/up"
	: >"$D/old/n1.json"
	compare "$D"
	says '2 of 3 nodes; 1 more had no usable snapshot'
}

@test "several tasks on one node are one node" {
	save n1 n2
	compare - < <(jq -c . "$D"/{n1,n1,n2,n2}.json | awk '{ print NR - 1 ": " $0 }')
	says 'alike n[1-2]: 2 of 2 nodes'
}

@test "a failure that all nodes share is reported, and a silenced finding stays silent" {
	set_acs 0000:02:00.0 0x1d
	save n1 n2
	compare "$D"
	exits 0
	says 'warn n[1-2]: pcie.acs-redirect'
	compare "$D" --strict
	exits 1
	rm "$R/$LIBDIR/libibverbs/libmlx5-rdmav34.so"
	put etc/gdr/ignore pcie.acs-redirect
	save n1 n2
	compare "$D" --json
	exits 1
	json '[.findings[] | [.severity, .id, .hostlist]]' '[["fail","verbs.no-provider","n[1-2]"]]'
	json '[.groups[].findings]' '[["verbs.no-provider"]]'
}

@test "a host list may be Open MPI's hostfile" {
	save n1 n2
	printf '%s\r\n' '# ours' 'n1 slots=8' $'n2\tslots = 8 max_slots=16' 'ann@n3 slots=8' >"$BATS_TEST_TMPDIR/hosts"
	compare "$D" -w "@$BATS_TEST_TMPDIR/hosts" --json
	json '[.silent[].hostlist]' '["n3"]'
}

@test "neither a misspelt site file nor a saved transfer hides a failure" {
	save n1 n2
	jq '.tested = true | .results = [{port: "mlx5_0/1", memory: "host", op: ("write", "read", "send"), result: "fail",
		reason: "wrong data", fault: {step: "compare", text: "wrong data"}}]' "$D/n1.json" >"$R/failed"
	compare "$R/failed" "$D/n2.json"
	exits 1
	says 'fail n1: xfer.corrupt'
	rm "$R/$LIBDIR/libibverbs/libmlx5-rdmav34.so"
	put etc/gdr/ignore verbs.no-provder
	save n1 n2
	compare "$D" --json
	exits 3
	json '[.findings[] | [.severity, .id]]' '[["unknown","verbs.no-provider"]]'
}

@test "placeholders in redacted snapshots count as neither conflicts nor changes" {
	put etc/nccl.conf NCCL_IB_ADDR_RANGE=192.0.2.0/24 NCCL_NET_PLUGIN=acme
	save n1 n2
	"$GDRCTL" snapshot --redact --from "$D/n1.json" "$D/a.json"
	"$GDRCTL" snapshot --redact --from "$D/n1.json" "$D/b.json"
	compare "$D" --json
	json '[.differences[] | select(.conflict)]' '[]'
	run "$GDRCTL" diff "$D/a.json" "$D/b.json" --json
	json .changes '[]'
}
