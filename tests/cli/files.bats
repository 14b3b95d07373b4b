#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Which files a command replaces, and which it leaves alone. interrupted.bats has failed writes.
# shellcheck disable=SC2016 # the inner shell expands its commands

load node

# refused FILE COMMAND...: it exits with 2, and FILE is as it was.
refused() {
	cp "$1" "$BATS_TEST_TMPDIR/before"
	run --separate-stderr "$GDRCTL" "${@:2}"
	exits 2
	cmp "$1" "$BATS_TEST_TMPDIR/before"
}

@test "a snapshot replaces only an empty file, an earlier one of its host, or a redacted one" {
	cd "$BATS_TEST_TMPDIR"
	echo notes >notes
	refused notes snapshot --sysroot "$R" notes
	refused notes bundle -o notes
	: >a.json
	"$GDRCTL" snapshot --sysroot "$R" a.json
	"$GDRCTL" snapshot --sysroot "$R" a.json
	jq '.taken = "2020-01-01T00:00:00Z"' a.json >old.json
	refused a.json snapshot --from old.json a.json
	says 'a newer snapshot'
	"$GDRCTL" snapshot --sysroot "$R" --redact redacted.json
	put proc/sys/kernel/hostname other
	refused a.json snapshot --redact --sysroot "$R" a.json
	says "a.json contains a snapshot of another host ('node')"
	says --from
	refused redacted.json snapshot --sysroot "$R" redacted.json
	"$GDRCTL" snapshot --sysroot "$R" --redact redacted.json
	"$GDRCTL" snapshot --sysroot "$R" --overwrite notes
	[ "$(jq -r .node.system.hostname notes)" = other ]
}

@test "no output replaces an input, however it is named" {
	local command name
	cd "$BATS_TEST_TMPDIR"
	"$GDRCTL" snapshot --sysroot "$R" a
	ln -s a soft
	ln a hard
	for command in report check 'check --learn' 'snapshot --redact --overwrite'; do
		for name in ./a soft hard; do
			# shellcheck disable=SC2086 # the words split
			refused a $command --from a -o $name
			says "will not overwrite $name, which is"
		done
	done
	# shellcheck disable=SC2094 # that is the mistake
	refused a report --from - -o a <a
	echo 'gpus = 2' >expect
	refused expect check --sysroot "$R" --expect expect -o ./expect
	refused expect check --sysroot "$R" -o expect
	echo 'gpus = two' >expect
	refused expect check --sysroot "$R" --expect expect -o expect
	put etc/gdr/ignore pcie.acs-redirect
	put etc/nccl.conf NCCL_IB_TC=1
	refused "$R/etc/gdr/ignore" nccl --suggest --sysroot "$R" -o "$R/etc/gdr/ignore"
	refused "$R/etc/nccl.conf" report --sysroot "$R" -o "$R/etc/nccl.conf"
	cp a report_gpu_direct_rdma.md
	refused report_gpu_direct_rdma.md report --from report_gpu_direct_rdma.md
}

@test "a snapshot is not replaced by a report, nor by another node that is also called localhost" {
	cd "$BATS_TEST_TMPDIR"
	put proc/sys/kernel/hostname localhost
	"$GDRCTL" snapshot --sysroot "$R" a
	"$GDRCTL" snapshot --sysroot "$R" a
	refused a report --sysroot "$R" -o a
	refused a check --sysroot "$R" -o a
	jq '.node.rdma[].node_guid = "0000:0000:0000:0009" | del(.node.gpus[].uuid)' a >b
	refused b snapshot --sysroot "$R" b
	says 'different devices'
}

@test "a write succeeds despite a leftover temporary file, or a 255-byte name" {
	cd "$BATS_TEST_TMPDIR"
	sh -c 'touch out.$$.tmp; exec "$0" check -o out --sysroot "$1"' "$GDRCTL" "$R"
	grep -q ^OK out
	"$GDRCTL" check --sysroot "$R" -o "$(printf '%0255d' 0)"
	grep -q ^OK 000*
}

@test "a bind-mounted file is written, and keeps what it held if the disk is full" {
	inside 'mkdir disk; mount -t tmpfs -o size=8k none disk; seq 500 >disk/file; touch out
		mount --bind disk/file out
		gdrctl snapshot --overwrite -o out && exit 1
		seq 500 | cmp - out && gdrctl check -o out && cat disk/file; ls'
	exits 0
	says 'No space left'
	says 'OK RDMA ready, GPUDirect ready disk out'
	never_says .tmp
}

@test "a small snapshot replays under a small memory limit" {
	[ -z "${ASAN_OPTIONS:-}" ] || skip "the sanitizers reserve terabytes"
	replay snapshot -o "$R/saved"
	run bash -c 'ulimit -v 60000; "$0" status --from "$1"' "$GDRCTL" "$R/saved"
	exits 0
}
