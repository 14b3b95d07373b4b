#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# gdrctl bundle, on the stand-in libraries.

load storage

steps() {
	json "[.steps[] | select(.result == \"$1\") | .command]" "$2"
}

@test "it runs every step, is a snapshot, and names no address or directory" {
	roce 1 192.0.2.77
	mkdir "$BATS_TEST_TMPDIR/payroll"
	inside 'gdrctl bundle --gds payroll --json >said && cat gdr-bundle.json'
	exits 0
	never_says 192.0.2.77
	never_says payroll
	json .node.system.hostname '[host]'
	json '[.redacted, .tested]' '[true,true]'
	json '.steps[0] | [.command, .result, .output.verified.rdma]' '["test --bandwidth","pass",true]'
	json '[.steps[] | select(.command | test("^(bw|lat)")) | .result] | [length, unique]' '[8,["pass"]]'
	json '[.steps[] | select(.command | test("^gds")) | .output.results | length > 0]' '[true,true]'
	steps skip '["test --trace","dmabuf"]'
	run cat "$BATS_TEST_TMPDIR/said"
	json '[.file, (.steps | length)]' '["gdr-bundle.json",14]'
	run "$GDRCTL" status --from "$BATS_TEST_TMPDIR/gdr-bundle.json"
	says mlx5_1/1
}

@test "a step that fails or crashes is kept as such, and the rest still run" {
	MOCK_VERBS_FAULT=crash live bundle -o crashed.json
	exits 0
	says 'fail bw write --loopback -D 2'
	says 'skip gds verify DIR: --gds names no directory'
	run cat "$BATS_TEST_TMPDIR/crashed.json"
	json '[.steps[0, 1] | .exit_status]' '[1,137]'
}

@test "a directory that is not there is refused" {
	live bundle --gds /nowhere
	exits 2
	says /nowhere
}
