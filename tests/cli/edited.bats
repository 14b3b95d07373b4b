#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Files that people edit, in the forms that editors save. cufile.json follows cuFile's own rules,
# so it is in gds.bats.

load node

# as_saved FILE CHECK: runs CHECK on FILE with other line endings, spacing and case, a byte-order
# mark and comments. UTF-16 must be refused.
as_saved() {
	local clean script

	clean=$(<"$1")
	for script in '' 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/.*/\n  &\t\n/' 's/.*/\U&/' 's/$/ # why/' ':a;N;$!ba;s/\n/\r/g'; do
		printf %s "$(sed "$script" <<<"$clean")" >"$1"
		$2 || mismatch "after sed '$script'"
	done
	iconv -t UTF-16 <<<"$clean" >"$1"
	! $2 2>/dev/null || mismatch "UTF-16 passed"
	says 'save it as UTF-8'
}

@test "the site file is read however an editor saved it" {
	silenced() {
		diagnose
		json '.silenced | sort' '["module.unavailable","pcie.acs-redirect"]'
	}
	set_acs 0000:02:01.0 0x1d
	put etc/gdr/ignore 'pcie.acs-redirect 0000:02:01.0' module.unavailable
	as_saved "$R/etc/gdr/ignore" silenced
}

@test "expectations are read however an editor saved them" {
	missed() {
		replay check --expect "$R/expect" --json --timeout 60
		json '[.problems, [.findings[] | select(.severity == "fail") | .id]]' '[[],["gpu.expected-count"]]'
	}
	put ./expect 'gpus = 3' 'ports = 2 at 400 Gbps' 'nic_links = 2 at x16' 'distances = 2 at pix' 'peermem = yes'
	as_saved "$R/expect" missed
}

@test "a host list is read however an editor saved it" {
	one_is_silent() {
		run --separate-stderr "$GDRCTL" fleet compare "$BATS_TEST_TMPDIR/node.json" --hosts "@$R/hosts" --json
		json '[.silent[].hosts[] | ascii_downcase]' '["n1","n2"]'
	}
	replay snapshot -o "$BATS_TEST_TMPDIR/node.json"
	put ./hosts node 'n[1-2]' n1
	as_saved "$R/hosts" one_is_silent
}

@test "a version with extra words is an error, which neither drains nor passes the node" {
	local value
	for value in '570.100 or newer' '570.1 - 580.2' 'not 570.172.08' '570.195.03 // was 570.172.08' v570.172.08; do
		put ./expect "gpu_driver = $value"
		replay check --expect "$R/expect" --timeout 60
		exits 0
		says 'expect:1: gpu_driver takes exact versions'
	done
}

@test "a subject in the site file may be a short PCI address, or a device for its port" {
	set_acs 0000:02:01.0 0x1d
	port_state mlx5_1 '1: DOWN' '2: Polling'
	put etc/gdr/ignore 'pcie.acs-redirect 02:01.0' 'port.down mlx5_1'
	diagnose
	json '.silenced | sort' '["pcie.acs-redirect","port.down"]'
}

@test "a host list refuses slot counts, and a full host name matches the short one" {
	local line
	replay snapshot -o "$R/node.json"
	for line in node:8 'node 8'; do
		put ./hosts "$line"
		run "$GDRCTL" fleet compare "$R/node.json" --hosts "@$R/hosts"
		exits 2
		says 'remove any slot counts and port numbers'
	done
	run "$GDRCTL" fleet compare "$R/node.json" --hosts node.example.org
	exits 0
	cd "$R"
	run "$GDRCTL" fleet compare node.json --hosts node.json
	says 'use @node.json'
}
