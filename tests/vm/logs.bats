#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Real UCX and libfabric fail on Soft-RoCE between two guests, and gdrctl why explains each
# failure from the program's own output. The tests run in order.
# shellcheck disable=SC2016 # the guests expand their commands

load guest

UCX='ucx_perftest -x rc_verbs -d rxe0:1 -t put_bw -D bcopy -w 2'
PINGPONG='fi_pingpong -p verbs -e msg -S 64'
PREPARE='rdma link add rxe0 type rxe netdev eth0; chmod 666 /dev/infiniband/*; mkdir -m 1777 -p /dev/shm
	printf "127.0.0.1 localhost\n192.0.2.1 a\n192.0.2.2 b\n" >/etc/hosts'

setup_file() {
	only_on 6.12
	boot_pair
	on a "hostname a; $PREPARE" &
	on b "hostname b; $PREPARE"
	wait $!
}

# server PORT COMMAND: starts it on a, and returns when it listens on that TCP port.
server() {
	on a "pkill -KILL -f '^(ucx_perftest|fi_pingpong)' || true
		$2 &>/tmp/server.out & echo \$! >/tmp/server.pid; eventually grep -q ':$(printf %04X "$1") 00000000:0000 0A' /proc/net/tcp"
}

# explain COMMAND [OPTIONS]: runs it on b, and then gdrctl why on its saved output.
explain() {
	run --separate-stderr on b "($1) &>/tmp/log || true; tail -n 40 /tmp/log >&2; gdrctl why --json /tmp/log ${2:-}"
}

# first_cause ID LIKELIHOOD TEXT
first_cause() {
	finding "$1" ".causes[0] | [.likelihood, (.cause | contains(\"$3\"))]" "[\"$2\",true]"
}

@test "UCX and libfabric raise no alarm when they work, with their logging on" {
	server 13337 "$UCX"
	run --separate-stderr on b "gdrctl why --json -- $UCX -n 2000 a"
	exits 0
	json '[.findings[] | select(.severity == "fail" or .severity == "warn")]' '[]'
	server 47592 "$PINGPONG -I 5"
	run --separate-stderr on b "gdrctl why --json -- $PINGPONG -I 5 a"
	exits 0
	json '[.findings[] | select(.severity == "fail" or .severity == "warn")]' '[]'
	json .log.transport libfabric
}

# It retries for ever, and logs each attempt.
@test "UCX without locked memory" {
	explain "ulimit -l 64; as_nobody $UCX -l | head -n 200"
	exits 1
	json '[.findings[].severity]' '["fail"]'
	json '.findings[0].causes[0] | [.likelihood, (.cause | contains("memlock"))]' '["confirmed",true]'
}

@test "UCX with a missing device" {
	explain 'UCX_TLS=rc UCX_NET_DEVICES=mlx5_9:1 ucx_perftest -l -t tag_bw'
	alarms job.no-device:fail
	first_cause job.no-device confirmed 'settings select no usable device'
	says UCX_NET_DEVICES
}

@test "UCX on TCP" {
	server 13337 'UCX_TLS=tcp ucx_perftest'
	explain 'UCX_LOG_LEVEL=info UCX_TLS=tcp ucx_perftest -t tag_bw -n 20 -w 2 a'
	alarms job.slow-path:warn
}

@test "libfabric without locked memory, when gdrctl runs it" {
	server 47595 "$PINGPONG -B 47595"
	run --separate-stderr on b "ulimit -l 0; as_nobody gdrctl why --json -- $PINGPONG -P 47595 a"
	exits 1
	alarms job.registration:fail
	first_cause job.registration confirmed memlock
}

@test "libfabric with a missing device" {
	server 47594 "$PINGPONG -B 47594"
	explain "$PINGPONG -P 47594 -d mlx5_9 a" '--sysroot /'
	alarms job.no-device:fail
	first_cause job.no-device possible 'settings select no usable device'
	says FI_VERBS_DEVICE_NAME
}

# It dies while the client connects. Later, Soft-RoCE would retry for ever with libfabric's settings.
@test "libfabric with a dead peer" {
	on a 'nft "add table inet lab; add chain inet lab in { type filter hook input priority 0; }
		add rule inet lab in udp dport 4791 counter drop"'
	server 47593 "$PINGPONG -B 47593"
	on b "$PINGPONG -P 47593 a &>/tmp/dead &"
	on a 'asked() { [[ $(nft list ruleset) != *"packets 0 "* ]]; }; eventually asked
		kill -KILL $(</tmp/server.pid); sleep 1; nft flush ruleset'
	explain 'eventually test -s /tmp/dead; sleep 1; cat /tmp/dead'
	alarms job.peer-lost:fail
}

@test "UCX with a dead peer, which the snapshots of the two ends name" {
	on b "mkdir /tmp/nodes; gdrctl snapshot -o /tmp/nodes/1.json; cat >/tmp/nodes/2.json <<'END'
$(on a 'gdrctl snapshot')
END"
	server 13338 "$UCX -p 13338"
	on b "UCX_RC_TIMEOUT=1s UCX_RC_RETRY_COUNT=1 $UCX -p 13338 -n 1000000000 a &>/tmp/dead &
		eventually grep -q 'thread 0' /tmp/dead"
	on a 'kill -KILL $(</tmp/server.pid)'
	explain 'eventually grep -q rqpn /tmp/dead; cat /tmp/dead' '--from /tmp/nodes'
	alarms job.no-answer:fail
	says 'on b (rxe0), with the peer a (192.0.2.1)'
	first_cause job.no-answer possible 'the peer failed first'
	finding job.no-answer '[.causes[] | select(.likelihood == "ruled out").reason] | contains(["MTU of 4096", "are in one subnet"])' true
}
