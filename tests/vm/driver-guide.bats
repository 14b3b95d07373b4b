#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guide for driver authors, whose commands start their own guest.

load guest
load ../guide

# A command that defines a function must run in this shell.
in_source_tree() {
	local command=${2//\/tmp\/lab/$GUESTS/main}

	cd "$TOP" || return
	[[ $command != *'() {'* ]] || eval "$command"
	run eval "$command" 3>&-
}

@test "the driver guide's commands print what it shows" {
	only_on newest
	follow_guide driver in_source_tree
}
