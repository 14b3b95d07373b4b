#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Files that people edit, as they save them. cufile.json is cuFile's to judge: see gds.bats.

load node

# as_saved FILE CHECK: runs CHECK on each way of saving it.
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

@test "the site file" {
	silenced() {
		diagnose
		json '.silenced | sort' '["module.unavailable","pcie.acs-redirect"]'
	}
	set_acs 0000:02:01.0 0x1d
	put etc/gdr/ignore 'pcie.acs-redirect 0000:02:01.0' module.unavailable
	as_saved "$R/etc/gdr/ignore" silenced
}

@test "expectations" {
	missed() {
		replay check --expect "$R/expect" --json --timeout 60
		json '[.problems, [.findings[] | select(.severity == "fail") | .id]]' '[[],["gpu.expected-count"]]'
	}
	put ./expect 'gpus = 3' 'ports = 2 at 400 Gbps' 'nic_links = 2 at x16' 'distances = 2 at pix' 'peermem = yes'
	as_saved "$R/expect" missed
}

@test "a host list" {
	one_is_silent() {
		run --separate-stderr "$GDRCTL" fleet compare "$BATS_TEST_TMPDIR/node.json" --hosts "@$R/hosts" --json
		json '[.silent[].hosts[] | ascii_downcase]' '["n1","n2"]'
	}
	replay snapshot -o "$BATS_TEST_TMPDIR/node.json"
	put ./hosts node 'n[1-2]' n1
	as_saved "$R/hosts" one_is_silent
}
