#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gdrctl why -- COMMAND leaves the command as it would be without gdrctl, and explains at the end.
# shellcheck disable=SC2016 # the commands expand their own variables

load ../helpers

why() {
	run --separate-stderr timeout 60 "$GDRCTL" why "$@" 3>&-
}

@test "the command's input, two outputs, other descriptors and status pass through" {
	why -- sh -c 'cat; cat <&7 >&2; printf "no newline"; exit 42' <<<'in' 7<<<'seven'
	exits 42
	[ "$output" = $'in\nno newline' ]
	[[ ${stderr:-} == seven$'\n'* ]]
	says 'the command ended with status 42'
}

@test "binary output of any size arrives unchanged" {
	head -c 5000000 /dev/urandom >"$BATS_TEST_TMPDIR/data"
	"$GDRCTL" why -- cat "$BATS_TEST_TMPDIR/data" 2>/dev/null | cmp - "$BATS_TEST_TMPDIR/data"
}

@test "logging is switched on, and a more detailed level stays" {
	NCCL_DEBUG=WARN UCX_LOG_LEVEL=debug why -- sh -c 'echo $NCCL_DEBUG $UCX_LOG_LEVEL $FI_LOG_LEVEL $NVSHMEM_DEBUG'
	[ "$output" = 'INFO debug warn INFO' ]
}

@test "the failure is explained at the end, and with --json on standard output" {
	why -- sh -c 'echo " Failed status 12: wr_id 0" >&2; exit 1'
	exits 1
	says job.no-answer
	[ -z "$output" ]
	why --json -- sh -c 'echo " Failed status 12: wr_id 0"'
	exits 0
	alarms job.no-answer:fail
	json .command_status 0
}

@test "a signal reaches the command, and its death by one gives a shell's status" {
	why -- bash -c 'trap "echo got; exit 7" USR1; kill -USR1 $PPID; while :; do sleep 0.1; done'
	exits 7
	[ "$output" = got ]
	why -- sh -c 'kill -TERM $PPID; exec sleep 50'
	exits 143
}

@test "a signal to the whole group arrives once, even at a command in a group of its own" {
	local count='trap "echo got" USR1; kill -USR1 -$PPID; for i in 1 2 3 4 5; do sleep 0.2; done' start

	for start in env setsid; do
		run --separate-stderr setsid -w "$GDRCTL" why -- $start bash -c "$count" 3>&-
		[ "$output" = got ] || mismatch "under $start"
	done
}

@test "a signal reaches the command while nobody reads its output" {
	cd "$BATS_TEST_TMPDIR"
	mkfifo unread
	"$GDRCTL" why -- bash -c 'trap "touch got; kill \$!; exit" TERM; yes & sleep 1; kill $PPID; wait' 1<>unread 3>&- &
	timeout 30 sh -c 'until [ -e got ]; do sleep 0.1; done'
	kill -KILL $!
}

@test "two outputs that go to one file keep their order" {
	run "$GDRCTL" why -- sh -c 'for i in 1 2 3; do echo o$i; echo e$i >&2; done'
	says 'o1 e1 o2 e2 o3 e3'
}

@test "a child that the command leaves behind does not hold gdrctl, and can go on writing" {
	cd "$BATS_TEST_TMPDIR"
	mkfifo go
	"$GDRCTL" why -- sh -c '(read -r word <go; echo "$word") &' >out 2>/dev/null 3>&-
	echo late >go
	timeout 30 sh -c 'until grep -q late out; do sleep 0.1; done'
}

@test "the command runs on if the rest of gdrctl dies" {
	why -- sh -c 'sleep 1; kill -KILL $(pgrep -P $PPID gdrctl); seq 300000 | tail -n 1; seq 300000 >&2; exit 5'
	exits 5
	[ "$output" = 300000 ]
}

@test "when the reader goes away, the command ends as it would by itself" {
	run bash -c 'env --default-signal "$0" why -- yes 2>/dev/null | head -n 1; echo "${PIPESTATUS[0]}"' "$GDRCTL"
	[ "$output" = $'y\n141' ]
}

@test "a command that cannot be started gives a shell's status" {
	run -127 "$GDRCTL" why -- /nowhere
	says 'cannot run /nowhere'
}
