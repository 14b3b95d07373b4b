#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Installation as on a real node. The compiler runs under emulation, so this takes minutes.

load guest

@test "dkms install builds the module, it loads, and uninstall leaves nothing" {
	boot main plain
	GDR_LAB_TIMEOUT=3600 guest 'cd /gdr; packaging/install.sh install "" /usr/local 0.1.0 build'
	run guest 'test ! -d /sys/module/gdr; modprobe gdr; /usr/local/bin/gdrctl status --json || true'
	json .module.loaded true
	run guest 'rmmod gdr; cd /gdr; packaging/install.sh uninstall "" /usr/local 0.1.0 &>/dev/null
		dkms status; find /usr/local /usr/src/gdr* /lib/modules/*/updates -name "*gdr*" 2>/dev/null || true'
	[ -z "$output" ]
}
