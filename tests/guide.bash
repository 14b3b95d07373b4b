# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs the commands of a guide in docs/guides, and checks that they print what the guide shows.
# shellcheck disable=SC2154 # bats sets output
#
# In a console block "HOST$ COMMAND" is a command, which exits with 0 unless it ends in
# "# exits with N". Each line under it must be in its output; "..." stands for anything.

shows() {
	local rest=$1

	while [ -n "$rest" ]; do
		says "$(tr -s ' \t' ' ' <<<"${rest%%...*}" | sed 's/^ //; s/ $//')"
		[[ $rest == *...* ]] || break
		rest=${rest#*...}
	done
}

# follow_guide NAME RUNNER: RUNNER HOST COMMAND sets $status and $output, as run does.
follow_guide() {
	local line inside='' commands=0 page

	mapfile -t page < <(sed ':a; /\\$/ { N; s/\\\n *//; ba }' "$TOP/docs/guides/$1.md")
	for line in "${page[@]}"; do
		if [[ $line == '```'* ]]; then
			inside=${line#'```'}
			[ "$inside" != sh ] || mismatch "$1 has commands that no test runs"
		elif [ "$inside" != console ]; then
			continue
		elif [[ $line =~ ^([a-z0-9]*)\$\ (.*) ]]; then
			echo "$line"
			commands=$((commands + 1))
			"$2" "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
			[[ "$line # exits with 0" =~ \#\ exits\ with\ ([0-9]+) ]]
			exits "${BASH_REMATCH[1]}"
		else
			shows "$line"
		fi
	done
	[ $commands -gt 3 ]
}
