# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # bats sets status and output
# Assertions for every bats file.

bats_require_minimum_version 1.5.0
TOP=$(realpath "${BASH_SOURCE[0]%/*}/..")
BUILD=${BUILD:-$TOP/build}
GDRCTL=$BUILD/gdrctl
CORPUS=${GDR_CORPUS:-$TOP/../shared/corpus}

mismatch() {
	printf '%s\n--- output:\n%s\n%s\n' "$1" "$output" "${stderr:-}" >&2
	return 1
}

exits() {
	[ "$status" = "$1" ] || mismatch "exit status $status, not $1"
}

# Text is folded to the page, so any run of white space counts as one space.
flat_output() {
	tr -s ' \n\t' ' ' <<<"$output ${stderr:-}"
}

says() {
	[[ $(flat_output) == *"$1"* ]] || mismatch "missing: $1"
}

never_says() {
	[[ $(flat_output) != *"$1"* ]] || mismatch "should not say: $1"
}

# When the suite ends, tests/run checks the files in $JSON_OUTPUTS against docs/schema. Each file's
# name has the test's number in the log.
keep_json() {
	[ -n "${JSON_OUTPUTS:-}" ] && [ "$output" != "${kept_json:-}" ] || return 0
	kept_json=$output
	printf '%s\n' "$output" >>"$JSON_OUTPUTS/${BATS_TEST_FILENAME##*/}-${BATS_SUITE_TEST_NUMBER:-setup}"
}

# json FILTER EXPECTED
json() {
	local got

	got=$(jq -cr "$1" <<<"$output") || mismatch "not JSON"
	keep_json
	[ "$got" = "$2" ] || mismatch "$1 is '$got', not '$2'"
}

verdicts() {
	json '"\(.verdict.rdma) \(.verdict.gpudirect)"' "$1 $2"
}

# alarms "id:severity ...": exactly these findings are above info.
alarms() {
	json '[.findings[] | select(.severity != "info") | "\(.id):\(.severity)"] | sort | join(" ")' "$*"
}

# finding ID FILTER EXPECTED
finding() {
	json ".findings[] | select(.id == \"$1\") | $2" "$3"
}

needs_corpus() {
	[ -d "$CORPUS" ] || skip "no corpus in $CORPUS"
}

# A line for each command that gdrctl --help lists.
command_names() {
	"$GDRCTL" --help | sed -n '1,/^Each command/s/^  \([a-z].\{14\}\).*/\1/p' | sed 's/ *$//' | grep .
}

# matches_newer_headers NAME: compiles tests/abi/NAME.c against the headers from tests/oracle/fetch-headers.
matches_newer_headers() {
	local include=${GDR_LAB_CACHE:-/var/cache/gdr-lab}/headers/usr/include

	[ -d "$include" ] || skip "no newer headers; see tests/oracle/fetch-headers"
	cc -fsyntax-only -isystem "$include" -I "$TOP/ctl" "$TOP/tests/abi/$1.c"
}
