# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For bats files that drive guests. LAB_KERNEL names the kernel.

load ../helpers
LAB=$TOP/tests/vm/lab
LAB_KERNEL=${LAB_KERNEL:-newest}
export GUESTS=$BATS_FILE_TMPDIR
load pair

guest() {
	on main "$@"
}

teardown_file() {
	local dir

	for dir in "$BATS_FILE_TMPDIR"/*/; do
		"$LAB" stop "$dir"
	done
}

# Every test ends with this, so a kernel warning or oops fails the test that caused it.
teardown() {
	local log

	for log in "$BATS_FILE_TMPDIR"/*/console.log; do
		if grep -aE -A 40 'BUG:|WARNING:|Oops|Call Trace|UBSAN|refcount_t|blocked for|gdr.*(fail|error)' \
			<(grep -av 'module verification failed' "$log"); then
			return 1
		fi
	done
}

compile_on_host() {
	"$LAB" compile "$GUESTS/main" "$LAB_KERNEL" 3>&- &
	guest 'cp /gdr/tests/vm/guest/make /usr/bin/make'
}

only_on() {
	[[ " $* " == *" $LAB_KERNEL "* ]] || skip "needs the kernel: $*"
}

# Call this in a test of its own, because it may skip. Call it before unloading the modules: a
# backtrace names a module only while it is loaded.
no_leaks() {
	local module

	[ "$LAB_KERNEL" = debug ] || skip "only the debug kernel has kmemleak"
	run guest 'cd /sys/kernel/debug; echo scan >kmemleak; sleep 6; echo scan >kmemleak; cat kmemleak'
	exits 0
	for module in acme gdr labnic nvidia peer_api; do
		never_says "[$module]"
	done
}
