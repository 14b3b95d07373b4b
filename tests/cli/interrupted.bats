#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# A full disk, a closed pipe or a signal leaves no partial file and no process.
# shellcheck disable=SC2016 # the inner shell expands its commands

load node

WRITERS='snapshot;report;check --timeout 60;check --learn --timeout 60'

@test "on a full disk each command that writes a file says so, and the old file stays" {
	WRITERS=$WRITERS inside 'mkdir disk; mount -t tmpfs -o size=8k none disk; echo old >disk/file
		cat /dev/urandom >disk/rest 2>/dev/null
		tr ";" "\n" <<<"$WRITERS" | while read -r command; do
			gdrctl $command -o disk/file; echo "status $?:" $(ls -A disk; cat disk/file)
		done
		gdrctl bw write --loopback -n 5 --out_json_file disk/file >/dev/null; echo "status $?:" $(ls -A disk; cat disk/file)'
	[ "$(grep -cx 'status 2: file rest old' <<<"$output")" = 5 ] || mismatch "not five times"
	says 'No space left on device; free some space'
}

@test "a file size limit is reported, and a replaced file keeps its owner and mode" {
	mkdir "$BATS_TEST_TMPDIR/out"
	cd "$BATS_TEST_TMPDIR/out"
	install -m 640 /dev/null file
	run bash -c 'ulimit -f 1; "$0" snapshot --sysroot "$1" -o file' "$GDRCTL" "$R"
	exits 2
	says 'File too large'
	[ "$(stat -c '%n %s' ./*)" = './file 0' ]
	[ "$(id -u)" != 0 ] || chown 7:7 file
	before=$(stat -c '%n %a %u:%g' ./*)
	umask 077
	replay snapshot -o file
	[ "$(stat -c '%n %a %u:%g' ./*)" = "$before" ]
	echo first >log
	"$GDRCTL" check --sysroot "$R" --timeout 60 -o /dev/stdout >>log
	[ "$(cut -c -2 log | xargs)" = 'fi OK' ]
}

@test "a signal while a file is written leaves it whole, and nothing beside it" {
	mkdir "$BATS_TEST_TMPDIR/out"
	cd "$BATS_TEST_TMPDIR/out"
	local signal
	for signal in TERM INT HUP; do
		run strace -qq -o /dev/null -e inject=fsync:signal=$signal env --default-signal "$GDRCTL" snapshot --sysroot "$R" -o file
		exits $((128 + $(kill -l $signal)))
		[ "$(ls -A)" = file ]
		"$GDRCTL" status --from file >/dev/null
		rm file
	done
}

@test "a file that cannot be made is refused before any transfer" {
	MOCK_VERBS_FAULT=hang live snapshot --test -o /nowhere/file
	exits 2
	says 'cannot write /nowhere/file: No such file or directory'
}

@test "a command that is killed in a hanging driver takes its children with it" {
	MOCK_VERBS_FAULT=hang inside 'alive() { grep -qs "^[0-9]* ([^)]*) [^Z]" /proc/$1/stat; }
		for command in test "check --test --timeout 100" bundle; do
			for signal in TERM KILL; do
				gdrctl $command >/dev/null & parent=$!
				until child=$(pgrep -P $parent) && sleep 0.3 && alive $child; do sleep 0.05; done
				family="$child $(pgrep -P $child)"
				kill -$signal $parent; wait $parent
				for pid in $family; do while alive $pid; do sleep 0.05; done; done
			done
		done 2>/dev/null; echo all gone'
	says 'all gone'
}

@test "a closed pipe ends a measurement, and is an error where SIGPIPE is ignored" {
	inside 'mkfifo pipe; exec 5<>pipe 6>pipe 5<&-
		env --default-signal gdrctl bw write --loopback -D 100 >&6; echo "status $?"
		env --ignore-signal=PIPE gdrctl status >&6; echo "status $?"'
	says 'status 141 status 2'
	says 'cannot write the output: Broken pipe'
}
