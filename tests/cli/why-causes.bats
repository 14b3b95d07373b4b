#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gdrctl why weighs an error's causes by the line, and by the facts of the nodes at its two ends.

load node
load ../fixtures/logs
load ../fixtures/providers

ROCE_GIDS='localGid ::ffff:198.18.0.1 remoteGids::ffff:198.18.0.2 hca mlx5_0'

why() {
	run --separate-stderr "$GDRCTL" why --json "$@"
}

# cause TEXT LIKELIHOOD: the first finding's cause that has this text. "none" if it is not listed.
cause() {
	json "[.findings[0].causes[] | select(.cause | contains(\"$1\")) | .likelihood][0] // \"none\"" "$2"
}

# save HOST: the node as it is now, as that host's snapshot in $NODES.
save() {
	NODES=$BATS_TEST_TMPDIR/nodes
	mkdir -p "$NODES"
	put proc/sys/kernel/hostname "$1"
	"$GDRCTL" snapshot --sysroot "$R" >"$NODES/$RANDOM$RANDOM.json"
}

between_two() {
	why --from "$NODES" < <(info n1 'Bootstrap: Using eno1:192.0.2.1<0>'; info n2 'Bootstrap: Using eno1:192.0.2.2<0>'
		completion n1 "$@")
}

@test "the line's GIDs put a cause first, in the program's own settings" {
	why < <(completion n1 12 'localGid fe80::1 remoteGidsfe80::2 hca mlx5_0')
	json '.findings[0].causes[0] | [.likelihood, (.reason | contains("link-local"))]' '["likely",true]'
	says NCCL_IB_GID_INDEX
	why < <(completion n1 12 'localGid ::ffff:198.18.0.1 remoteGids::ffff:198.18.1.2 hca mlx5_0')
	json '.findings[0].causes[0].fix | contains("NCCL_CROSS_NIC=0") and contains("ping -c 3 -I 198.18.0.1 198.18.1.2")' true
	cause partition none
	why < <(printf '[n1:1:0:1] ib_mlx5_log.c:179  %s\n' 'Transport retry count exceeded on mlx5_0:1/RoCE (synd 0x15 vend 0x81)' \
		'RC QP 0x15 wqe[0]: SEND [rqpn 0x22 sgix 0 dgid fe80::2 tc 0]')
	cause GID likely
	says UCX_IB_GID_INDEX
	never_says NCCL_IB_GID_INDEX
}

@test "RoCE's causes are not listed on InfiniBand" {
	why < <(started n1; completion n1 12)
	cause GID none
	cause 'share a subnet' none
	cause partition possible
}

@test "the version and the settings in the log count" {
	why < <(VERSION=2.18.1 LINK=RoCE started n1; completion n1 12)
	says 'NCCL before 2.21 takes index 0'
	why < <(LINK=RoCE started n1; info n1 'NCCL_IB_GID_INDEX set by environment to 0.'; completion n1 12)
	cause GID likely
	why < <(info n1 'NCCL_IB_DISABLE set by environment to 1.' 'Using network IBext_v8'
		warn n1 'Call to ibv_modify_qp failed with error Connection timed out')
	cause 'ignores NCCL_IB_DISABLE' confirmed
	why < <(echo 'NVSHMEM v3.5.19'; echo 'ibgda.cpp:1: NULL value Unable to create ah.')
	cause 'NVSHMEM up to 3.4.5' 'ruled out'
}

@test "after a while of work, a dead peer and the link come before the setup" {
	why < <(LINK=RoCE started n1; seq 100; completion n1 12)
	json '[.findings[0].causes[:2][].cause]' '["the peer failed first, was killed or never started","a link went down"]'
	why < <(started n1; warn n1 'NET/IB : mlx5_0:1 Got async event : port error'; completion n1 12)
	alarms job.no-answer:fail
	cause 'link went down' confirmed
}

@test "a kernel message is the cause of a library's error, and no second finding" {
	why < <(echo 'mlx5_core 0000:04:00.0: CREATE_MKEY(0x200) op_mod(0x0) failed, status limits exceeded(0x8)'
		warn n1 'Call to ibv_reg_mr failed with error Cannot allocate memory')
	alarms job.registration:fail
	json '.findings[0].causes[0].cause' 'the NIC has run out of memory keys'
}

@test "an IOMMU fault of another device is dropped where the node is known" {
	local fault='DMAR: [DMA Read] Request device [BDF] fault addr 0xd000'
	why --sysroot "$R" <<<"${fault/BDF/04:00.0}"
	alarms job.kernel-log:warn
	why --sysroot "$R" <<<"${fault/BDF/00:1f.0}"
	alarms job.log-inconclusive:unknown
}

@test "the node confirms ACS with its own fix, rules it out, or cannot say" {
	why --sysroot "$R" < <(completion n1 4)
	cause ACS 'ruled out'
	json '.findings[0].fix | contains("ACS")' false
	set_acs 0001:02:01.0 0x1d
	why --sysroot "$R" < <(completion n1 4)
	cause ACS unlikely
	set_acs 0000:02:01.0 0x1d
	why --sysroot "$R" < <(completion n1 4)
	cause ACS confirmed
	finding job.memory-access '[.scope, (.fix | contains("setpci -s 0000:02:01.0"))]' '["node",true]'
	truncate -s 64 "$R"/sys/bus/pci/devices/*/config
	why --sysroot "$R" < <(completion n1 4)
	cause ACS possible
}

@test "the node's limit confirms memlock, but only the job's own could rule it out" {
	why --sysroot "$R" < <(warn n1 'Call to ibv_create_cq failed with error Cannot allocate memory')
	cause memlock unlikely
	memlock 65536 65536
	why --sysroot "$R" < <(warn n1 'Call to ibv_create_cq failed with error Cannot allocate memory')
	cause memlock confirmed
}

@test "a missing peer-memory client is confirmed, and an empty GID slot" {
	why --sysroot "$R" <<<"Couldn't allocate MR with error=14"
	cause peer-memory 'ruled out'
	unload nvidia_peermem
	why --sysroot "$R" <<<"Couldn't allocate MR with error=14"
	cause peer-memory confirmed
	says --use_cuda_dmabuf
	roce 0 198.18.0.1
	why --sysroot "$R" < <(warn n1 'Call to ibv_modify_qp failed with 61 No data available, on dev mlx5_0:1, local GID index 5, local GID ::')
	cause GID confirmed
	says 'index 3 is RoCE v2, 198.18.0.1'
}

@test "snapshots in a folder are matched by host name, and the two ends' MTUs are compared" {
	roce 0 198.18.0.1
	save n1.example.org
	roce 0 198.18.0.9
	save n3
	between_two 9 "$ROCE_GIDS"
	json .log.nodes_used '["n1.example.org"]'
	cause MTUs possible
	roce 0 198.18.0.2
	put sys/class/net/eth0/mtu 1500
	save n2
	between_two 9 "$ROCE_GIDS"
	cause MTUs confirmed
	says 'mlx5_0/1 on n1 has an MTU of 4096, and mlx5_0/1 on n2 has 1024'
}

@test "the two ends' subnets and GID types are compared" {
	roce 0 198.18.0.1
	environment NCCL_IB_GID_INDEX=3
	save n1
	roce 0 198.18.1.2
	put "$(port_dir mlx5_0)/gid_attrs/types/3" 'IB/RoCE v1'
	save n2
	between_two 12
	cause GID confirmed
	cause 'different rails' likely
	cause MTUs 'ruled out'
}

@test "the two ends' partitions are compared" {
	pkeys mlx5_0 0x8003
	save n1
	pkeys mlx5_0 0x8004
	save n2
	between_two 12
	cause partition confirmed
	says '0x8003 on n1, and 0x8004 on n2'
}

@test "an error that the peer caused is checked against the peer's node" {
	save n1
	set_acs 0000:02:01.0 0x1d
	save n2
	between_two 11
	cause ACS confirmed
	says 'finds on n2'
}

@test "one snapshot is the job's node, unless the log shows it to be another host" {
	set_acs 0000:02:01.0 0x1d
	save n2
	why --from "$NODES"/*.json < <(completion pod-7 4)
	cause ACS confirmed
	why --from "$NODES"/*.json < <(started n2 2; completion n1 4)
	cause ACS possible
}

@test "a snapshot's InfiniBand port is not taken for the log's RoCE port" {
	why --sysroot "$R" < <(completion n1 12 'localGid fe80::1 remoteGidsfe80::2 hca mlx5_0')
	cause GID likely
	cause partition none
}

@test "this node's facts are used only for its own log" {
	unshare -ru true 2>/dev/null || skip "cannot make a UTS namespace"
	completion n1 4 >"$BATS_TEST_TMPDIR/log"
	set_acs 0000:02:01.0 0x1d
	inside 'unshare -u sh -c "hostname n1; gdrctl why --json log"'
	cause ACS confirmed
	inside 'unshare -u sh -c "hostname n2; gdrctl why --json log"'
	cause ACS possible
	json .log.nodes_used '[]'
}

@test "a folder without snapshots is bad usage" {
	why --from "$R/etc" </dev/null
	exits 2
	says 'there is no snapshot in'
}

@test "jobs says that a sysroot has no list of processes" {
	replay jobs --json
	exits 3
	alarms job.not-listed:unknown
	json .jobs '[]'
	run "$GDRCTL" jobs 2147483647
	exits 2
	says 'there is no process'
}
