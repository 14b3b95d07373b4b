# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# ratios LABEL GOAL [THEIR_NAME [OUR_NAME]]: reads lines of "ours theirs", and prints the medians and
# the ratio's spread.
ratios() {
	jq -Rrs --arg name "$1" --arg goal "$2" --arg other "${3:-perftest}" --arg own "${4:-gdrctl}" '
		def median: sort | .[length / 2 | floor];
		def short: . * 100 | round / 100;
		split("\n") | map(select(. != "") | split(" ") | map(tonumber)) |
		(map(.[0] / .[1]) | sort) as $r |
		"\($name): \($own) \(map(.[0]) | median | short), \($other) \(map(.[1]) | median | short); " +
		"ratio \($r | median | short) (\($r[0] | short) to \($r[-1] | short); goal: \($goal))"'
}

# field N: that field of the result row.
field() {
	awk -v n="$1" '/^ [0-9]/ { print $n; found = 1 } END { exit !found }'
}
