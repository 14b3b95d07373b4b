# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each test gets its own copy of the constructed node with GPUDirect Storage in $R.

load node
load ../fixtures/storage

CACHE=${GDR_LAB_CACHE:-/var/cache/gdr-lab}
export CACHE

setup() {
	R=$BATS_RUN_TMPDIR/storage
	[ -d "$R" ] || R=$R bash -ec ". '$TOP/tests/fixtures/sysroot.bash'; . '$TOP/tests/fixtures/storage.bash'
		healthy_node 2; storage_node"
	copy_node
}

# routed PATH ROUTE [ID:SEVERITY...]
routed() {
	replay gds check "$1" --json
	json '.mounts[0].route' "$2"
	alarms "${@:3}"
}

settings() {
	put etc/cufile.json "{ $* }"
}
