#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The source follows docs/architecture.md.

load ../helpers

@test "each folder includes only what docs/architecture.md allows it" {
	local dir allowed used
	for dir in "$TOP"/ctl/*/; do
		dir=$(basename "$dir")
		allowed=$(grep "^| .ctl/$dir. " "$TOP/docs/architecture.md" | cut -d'|' -f4)
		[ "$dir" != man ] && [ "$allowed" != ' all ' ] || continue
		while read -r used; do
			[[ $used == "$dir" || $allowed == *" $used"[\ ,]* ]] || mismatch "$dir includes $used"
		done < <(grep -rhoP '#include "\K[a-z]+(?=/)' "$TOP/ctl/$dir" | sort -u)
	done
}

@test "no files call each other in a circle" {
	local -a objects
	mapfile -t objects < <(cd "$TOP" && find ctl -name '*.c' | sed "s|\(.*\)c$|$BUILD/\1o|")
	"$TOP/tests/call-circles" "${objects[@]}"
}

@test "a circle of calls is refused, and its files are named" {
	cd "$BATS_TEST_TMPDIR"
	echo 'int b(void); int a(void) { return b(); }' >one.c
	echo 'int c(void); int b(void) { return c(); }' >two.c
	echo 'int a(void); int c(void) { return a(); }' >three.c
	cc -c one.c two.c three.c
	"$TOP/tests/call-circles" one.o two.o
	run "$TOP/tests/call-circles" one.o two.o three.o
	exits 1
	says three.o
}

@test "no struct name has two meanings" {
	output=$(ctags -R -x --kinds-c=s --languages=C --langmap=C:.c.h --extras=-'{anonymous}' "$TOP/ctl" |
		cut -d' ' -f1 | grep -v ^__anon | sort | uniq -c | awk '$1 > 1 { print $2 } END { print NR }')
	[[ $output =~ ^[0-9]{3}$ ]] || mismatch "these are defined twice"
}

@test "every member of the model is saved in snapshots, or is left out on purpose" {
	run "$TOP/tests/unsaved-members" "$TOP/ctl/model"
	exits 0
}

@test "a member that snapshots lack is named" {
	cp -r "$TOP/ctl/model" "$BATS_TEST_TMPDIR"
	sed -i 's/^struct netdev {$/&\n\tbool is_new;/' "$BATS_TEST_TMPDIR/model/rdma.h"
	sed -i 's/^struct result {$/&\n\tbool is_new;/' "$BATS_TEST_TMPDIR/model/result.h"
	run "$TOP/tests/unsaved-members" "$BATS_TEST_TMPDIR/model"
	exits 1
	says netdev.is_new
	says result.is_new
}

@test "each line of the examples in docs/architecture.md is in the source" {
	local line count=0
	# shellcheck disable=SC2016 # the backticks are Markdown's
	while IFS= read -r line; do
		grep -rqF --include='*.[ch]' -- "$line" "$TOP/ctl" || mismatch "not in ctl: $line"
		count=$((count + 1))
	done < <(sed -n '/^```c$/,/^```$/{/^```/!p}' "$TOP/docs/architecture.md")
	((count > 30))
}
