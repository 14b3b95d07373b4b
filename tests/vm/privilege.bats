#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Checks docs/security.md for two unprivileged callers: an ordinary user, and that user as root of
# a user namespace.
# shellcheck disable=SC2016 # the guest expands its commands

load guest

CALLERS=(as_nobody 'as_nobody unshare --map-root-user --mount --net')

setup_file() {
	boot main intel
	guest 'drivers_up; net_up eth0 192.0.2.1/24; net_up eth1 198.51.100.1/24; rdma link add rxe0 type rxe netdev eth0
		load gdr; gpudirect_up 0000:07:00.0; load nvidia-peermem
		chmod 666 /dev/infiniband/* /dev/mock_*'
}

# refused STATUS TEXT COMMAND
refused() {
	local caller

	for caller in "${CALLERS[@]}"; do
		run guest "$caller $3"
		exits "$1"
		says "$2"
	done
}

@test "root of a user namespace has every capability in that namespace" {
	run guest "${CALLERS[1]} sh -c 'id -u; grep CapEff /proc/self/status'"
	says '0 CapEff: 000001ffffffffff'
}

@test "unprivileged callers cannot open /dev/gdr or debugfs, and each command says what it needs" {
	refused 1 'Permission denied' 'cat /dev/gdr'
	refused 1 'Permission denied' 'cat /sys/kernel/debug/gdr/p2p'
	refused 3 'this command needs gdr.ko' 'gdrctl events -D 1'
	refused 3 'this command needs gdr.ko' 'gdrctl peermem trace -D 1'
	refused 3 'this command needs gdr.ko' 'gdrctl dmabuf --udmabuf'
}

@test "gdr's files in debugfs stay closed to other users when debugfs is open to all" {
	guest 'chmod 755 /sys/kernel/debug; as_nobody ls /sys/kernel/debug' >/dev/null
	refused 1 'Permission denied' 'cat /sys/kernel/debug/gdr/p2p'
	guest 'chmod 700 /sys/kernel/debug'
}

@test "unprivileged callers cannot read ACS, inspect root's process, or add or remove an RDMA device" {
	refused 0 '"acs": "unknown"' 'gdrctl topo --gpu 03:00.0 --json'
	run guest 'as_nobody gdrctl status --pid 1'
	exits 2
	says 'run as root, or as the same user'
	run guest 'as_nobody unshare -r gdrctl status --pid 1'
	exits 2
	CALLERS[1]='as_nobody unshare -r'
	refused 1 CAP_NET_ADMIN 'gdrctl rxe add eth1'
	refused 1 'cannot remove rxe0' 'gdrctl rxe del rxe0'
	guest 'test "$(ls /sys/class/infiniband | xargs)" = "labnic0 rxe0"'
}

@test "with /dev/gdr open to all, unprivileged callers can query, but cannot trace or map" {
	guest 'chmod 666 /dev/gdr'
	refused 0 'refused: 8 11 12 13.' 'ioctl rights'
	refused 3 'needs CAP_SYS_ADMIN' 'gdrctl peermem trace -D 1'
	refused 3 'needs CAP_SYS_ADMIN' 'gdrctl test --trace'
	refused 3 'needs CAP_SYS_ADMIN' 'env LD_LIBRARY_PATH=$PROGRAMS/tests/cuda MOCK_CUDA_GPUS=0000:03:00.0 gdrctl dmabuf --gpu 03:00.0 -d 04:00.0'
	refused 0 '"acs": "SV+RR+CR+UF"' 'gdrctl topo --gpu 03:00.0 --json'
	run guest 'ioctl rights'
	says 'refused:.'
}

@test "a process that drops root cannot add probes through its tracing descriptor" {
	run guest 'ioctl rights drop'
	says 'refused: 8 9 11 12 13 14.'
}

@test "a tracer that loses its pipe, or is killed, leaves no probe, command or pinned memory" {
	guest 'clean() {
			! pidof register && [ -z "$(cat /sys/kernel/debug/kprobes/list)" ] &&
				grep -qx 0 /sys/module/nvidia/parameters/pinned_bytes
		}
		env --default-signal gdrctl peermem trace -- register 100000000 | head -n 1 || true
		eventually clean
		follow killed gdrctl peermem trace -- register hold /nowhere; eventually grep -q dma_map /tmp/killed
		if clean; then exit 1; fi
		finish killed KILL || true; eventually clean' >/dev/null
}

# This kernel would also open a file of mode 0400, so the mode that RHEL needs is checked too.
@test "with lockdown=integrity, root can trace and read debugfs" {
	run guest 'mount -t securityfs none /sys/kernel/security; echo integrity >/sys/kernel/security/lockdown
		gdrctl peermem trace -D 1; cd /sys/kernel/debug/gdr; cat devices ports/* p2p
		echo "modes: $(find . -type f -printf "%m\n" | sort -u | xargs)."'
	exits 0
	says 'rxe0 driver'
	says 'modes: 444.'
}

@test "with lockdown=confidentiality, even root cannot trace" {
	run guest 'echo confidentiality >/sys/kernel/security/lockdown
		gdrctl peermem trace -D 1'
	exits 3
	says 'not in lockdown=confidentiality mode'
}
