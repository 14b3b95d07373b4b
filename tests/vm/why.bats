#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `peermem why` predicts each load failure of NVIDIA's own nvidia-peermem, and modprobe confirms it.
# The peer-memory core and the GPU driver are stand-ins. The tests share one guest.
# shellcheck disable=SC2016 # the guest expands its commands

load guest

setup_file() {
	boot main plain
	# depmod would unpack all of these for each case.
	guest 'cd /lib/modules/$(uname -r); mkdir -p updates/dkms /etc/modprobe.d
		find kernel -name "*.ko*" ! -name "ib_core.*" -delete'
}

# stage MODULE...: unloads the lab's modules, and installs only these.
stage() {
	guest 'for module in nvidia_peermem nv_peer_mem nvidia peer_api; do
			[ ! -d /sys/module/$module ] || rmmod $module
		done
		cd /lib/modules/$(uname -r)/updates/dkms; rm -f ./* /etc/modprobe.d/lab.conf
		for module in '"$*"'; do cp /gdr/build/lab/$KERNEL/$module.ko .; done; depmod'
}

# predicts CAUSE ERRNO: checks peermem why's prediction, then runs modprobe to confirm it. Leaves
# the report in $output.
predicts() {
	local report
	run guest 'before=$(</proc/modules); gdrctl peermem why --json; [ "$before" = "$(</proc/modules)" ]'
	exits 0
	json '.peermem.nvidia_peermem | [.state, .modprobe_errno, .certain]' "[\"$1\",$2,true]"
	json '[.findings[].id | select(startswith("peermem"))]' "[\"peermem.$1\"]"
	report=$output
	run guest 'modprobe nvidia-peermem'
	case $2 in
	1) says 'Operation not permitted' ;;
	2) says 'Unknown symbol in module' ;;
	8) says 'Exec format error' ;;
	22) says 'Invalid argument' ;;
	129) says 'Key was rejected' ;;
	esac
	output=$report
}

loads() {
	guest 'test -d /sys/module/nvidia_peermem'
}

@test "a module that is not installed is reported" {
	stage peer_api nvidia
	predicts not-installed null
	run ! loads
}

@test "a good, compressed module is reported as not loaded, and then loads" {
	stage peer_api nvidia nvidia-peermem
	guest 'xz -0 --check=crc32 /lib/modules/*/updates/dkms/*.ko; depmod'
	predicts not-loaded null
	says nvidia-peermem.ko.xz
	loads
	run guest 'gdrctl peermem status --json'
	json '[.peermem.exporter, (.peermem.details[] | .name, .module, .live)]' \
		'["peer_api","nv_mem","nvidia_peermem",null,"nv_mem_nc","nvidia_peermem",null]'
}

@test "a stub is identified, and the fix is to rebuild it" {
	stage peer_api nvidia other/nvidia-peermem
	predicts stub 22
	says 'does not import ib_register_peer_memory_client'
	says 'dkms build --force nvidia/'
}

@test "a missing peer-memory API is the cause, for both a real build and a stub" {
	stage nvidia nvidia-peermem
	predicts no-api 2
	stage nvidia other/nvidia-peermem
	predicts no-api 22
	never_says 'dkms build'
}

@test "a symbol checksum mismatch is reported by both peermem why and status" {
	stage other/peer_api nvidia nvidia-peermem
	predicts symbol-version 22
	says 'nvidia_peermem expects ib_register_peer_memory_client with checksum 0x'
	says 'but peer_api exports it with 0x'
	guest 'dmesg | grep "disagrees about version of symbol ib_register_peer_memory_client"'
	run guest 'gdrctl status --json || true'
	json .peermem.nvidia_peermem.state symbol-version
}

@test "a missing GPU driver is reported as an unknown symbol" {
	stage peer_api nvidia-peermem
	predicts unknown-symbol 2
	says 'needs nvidia_p2p_'
}

@test "a module built for another kernel is identified" {
	[ -e "$BUILD/lab/newest/nvidia-peermem.ko" ] || skip "needs: lab build newest"
	stage peer_api nvidia ../newest/nvidia-peermem
	predicts other-kernel 8
}

@test "a GPU driver of another version that lacks a symbol is reported as a mismatch" {
	stage peer_api nvidia nvidia-peermem
	guest 'cd /lib/modules/*/updates/dkms; version=$(modinfo -F version nvidia.ko)
		sed -i "s/$version/470${version:3}/g; s/get_pages_persistent/get_pages_persisteNT/g" nvidia.ko
		depmod; modprobe nvidia'
	predicts driver-mismatch 2
	says 'the loaded nvidia module is version 470.'
}

@test "a bad module parameter is reported, but not one that only looks bad" {
	stage peer_api nvidia nvidia-peermem
	guest 'echo "options nvidia-peermem peerdirect_support=7" >/etc/modprobe.d/lab.conf'
	predicts bad-parameter 22
	says "sed -i '1s/^/#/' /etc/modprobe.d/lab.conf"
	guest 'printf "\noptions nvidia_peermem \\\\\n peerdirect-support=yes\n" >/etc/modprobe.d/lab.conf'
	predicts bad-parameter 22
	says lab.conf:2
	guest 'printf "options nvidia-peermem peerdirect_support=%s\r\n" 7 "0x1 persistent_api_support=9" >/etc/modprobe.d/lab.conf'
	predicts not-loaded null
	loads
}

@test "an install line blocks the module, but a blacklist line only stops it loading at boot" {
	stage peer_api nvidia nvidia-peermem
	guest 'echo "install nvidia-peermem /bin/true" >/etc/modprobe.d/lab.conf'
	predicts blacklisted null
	run ! loads
	guest 'echo "blacklist nvidia-peermem" >/etc/modprobe.d/lab.conf
		modprobe -b nvidia-peermem; test ! -d /sys/module/nvidia_peermem'
	predicts blacklisted null
	loads
}

@test "a loaded nv_peer_mem is reported as a conflict" {
	stage peer_api nvidia nvidia-peermem nv_peer_mem
	guest 'modprobe nv_peer_mem'
	predicts conflict null
	run ! loads
}

@test "if the module file cannot be examined, the load failure that gdr.ko saw is reported" {
	stage peer_api nvidia nvidia-peermem
	run guest 'modprobe ib_core; load gdr; ! modprobe nvidia-peermem peerdirect_support=7 2>/dev/null
		: >/lib/modules/$(uname -r)/updates/dkms/nvidia-peermem.ko; gdrctl peermem why --json; rmmod gdr'
	json '[.findings[].id]' '["peermem.init-failed"]'
}

@test "with signatures enforced, an unsigned nvidia-peermem and gdr.ko are both reported" {
	stage peer_api nvidia nvidia-peermem
	guest 'modprobe -a peer_api nvidia; cd /lib/modules/$(uname -r); cp /gdr/build/lab/$KERNEL/gdr.ko updates
		depmod; echo 1 >/sys/module/module/parameters/sig_enforce'
	predicts unsigned 129
	finding module.unavailable '.evidence[1] | test("gdr.ko has no signature")' true
	finding module.unavailable '.fix | test("mokutil --import")' true
}

@test "kernel.modules_disabled is reported as blocking the module" {
	guest 'echo 1 >/proc/sys/kernel/modules_disabled'
	predicts blacklisted 1
}
