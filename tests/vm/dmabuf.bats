#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# dma-buf mapping and events on a real kernel. The tests share one guest and run in order.
# shellcheck disable=SC2016 # the guest expands its commands

load guest

setup_file() {
	boot main intel
	guest 'drivers_up; net_up eth0 192.0.2.1/24; rdma link add rxe0 type rxe netdev eth0
		load gdr; load nvidia'
}

outcomes() {
	json '[.mappings[] | [.nic, .result, .step, .errno, .addresses, .memory] | map(values) | join(" ")] | join(", ")' "$*"
}

@test "a udmabuf is reported as system memory" {
	run guest 'modprobe -q udmabuf || true; gdrctl dmabuf --udmabuf -s 64K --json'
	[[ $output != *CONFIG_UDMABUF* ]] || skip "this kernel has no udmabuf"
	exits 0
	outcomes 0000:04:00.0 mapped iova system
	json '[.mappings[0] | .exporter, .system_bytes] + .findings' '["udmabuf",65536]'
}

@test "dmabuf shows whether a GPU's buffer is in its BAR, in system memory, or refused" {
	run guest 'on_gpu dmabuf -v'
	exits 0
	says "GPU0 for rxe0 nvidia mapped 1 iova the device's BAR"
	run guest 'set_parameter nvidia moved 1; on_gpu dmabuf -s 1M --json'
	outcomes 0000:04:00.0 mapped iova system
	alarms dmabuf.system-memory:warn
	run guest 'set_parameter nvidia moved 0; set_parameter nvidia map_error 524; on_gpu dmabuf --json'
	exits 1
	alarms dmabuf.refused:fail
	says ENOTSUPP
	guest 'set_parameter nvidia map_error 0; grep -qx 0 /sys/module/nvidia/parameters/nr_mappings'
}

@test "mapping needs a PCI function that has a driver, and CAP_SYS_ADMIN" {
	run guest 'on_gpu dmabuf -d 00:00.0 --json'
	exits 3
	alarms dmabuf.undecided:unknown
	says 'the NIC has no driver'
	run guest 'gdrctl() { setpriv --bounding-set -sys_admin gdrctl "$@"; }; on_gpu dmabuf'
	exits 3
	says 'needs CAP_SYS_ADMIN'
}

@test "a stalled exporter times out after 5 s, and unbinding the NIC waits until the mapping is released" {
	run guest 'set_parameter nvidia stall 1; on_gpu dmabuf -d 08:00.0 >/tmp/slow & mapper=$!
		eventually grep -qx 1 /sys/module/nvidia/parameters/stalled
		echo 0000:08:00.0 >/sys/bus/pci/drivers/virtio-pci/unbind & unbinder=$!
		if wait $mapper || rmmod gdr; then exit 1; fi
		on_gpu dmabuf -d 08:00.0 || true
		test -e /sys/bus/pci/devices/0000:08:00.0/driver
		set_parameter nvidia stall 0; wait $unbinder; cat /tmp/slow
		grep -qx 0 /sys/module/nvidia/parameters/nr_mappings
		echo 0000:08:00.0 >/sys/bus/pci/drivers/virtio-pci/bind; eventually rmmod gdr; load gdr'
	exits 0
	says 'the exporter did not respond within 5 s'
	says 'the NIC is being bound, unbound or reset'
}

@test "a vfio BAR is mapped at its bus address under one switch, and refused across an Intel host bridge" {
	only_on newest
	run guest 'to_vfio 0000:03:00.0; gdrctl dmabuf --vfio 03:00.0 -d 04:00.0 -d 08:00.0 --json'
	exits 1
	outcomes 0000:04:00.0 mapped bus bar, 0000:08:00.0 refused map 22
	json '.mappings[0].segments[0].address' "$(guest 'read -r start _ </sys/bus/pci/devices/0000:03:00.0/resource; printf %#x $start')"
	says 'the kernel does not allow P2PDMA between 0000:03:00.0 and 0000:08:00.0'
	alarms dmabuf.refused:fail dmabuf.undecided:unknown
	says "a VM cannot see whether the host's PCIe switches route such addresses directly"
	run guest 'gdrctl dmabuf --udmabuf -d 03:00.0'
	says 'is bound to vfio'
}

@test "events reports changes to devices, ports, GIDs and modules" {
	run guest 'follow events gdrctl events --json
		seen() { eventually grep -q "$1" /tmp/events; }
		ip address add 192.0.2.9/24 dev eth0; seen 192.0.2.9
		ip link set eth0 down; seen port-down; ip link set eth0 up; seen port-active
		rdma dev set rxe0 name other; rdma link del other
		modprobe dummy; load other/nvidia-peermem 2>/dev/null || true; load stall_ib; rmmod stall_ib
		load peer_api; rmmod peer_api; seen module-unloaded; finish events'
	exits 0
	output=$(jq -cs . <<<"$output")
	json '[.[] | select(.event | startswith("gid") or startswith("port") | not) | "\(.event) \(.device // .module)"] | join(", ")' \
		'device-renamed other, device-removed other, module-failed nvidia_peermem, device-added stall0, device-removed stall0, module-loaded peer_api, module-unloaded peer_api'
	json '.[0] | [.event, .device, .port, (.gids_added[0] | startswith("192.0.2.9"))]' '["gid-changed","rxe0",1,true]'
	json '.[] | select(.event == "device-renamed") | .old_name' rxe0
	json '.[0].time | test("^20..-..-..T..:..:..\\.[0-9]{6}Z$")' true
}

@test "a stopped reader does not block the kernel, and is told how many events it lost" {
	run guest 'rdma link add rxe0 type rxe netdev eth0; sleep 1; follow slow gdrctl events; kill -STOP "$(</tmp/slow.pid)"
		rename-device rxe0 300 $(cut -d" " -f1 /sys/kernel/debug/gdr/devices)
		kill -CONT "$(</tmp/slow.pid)"; eventually grep -q lost /tmp/slow; finish slow >/dev/null
		grep -c renamed /tmp/slow; grep lost /tmp/slow'
	says 256
	says 'lost 44 records'
}

@test "events does not report the devices of another network namespace" {
	run guest 'eventually rdma system set netns exclusive 2>/dev/null; follow apart unshare -n gdrctl events
		rdma link del rxe0; load peer_api; rmmod peer_api; eventually grep -q unloaded /tmp/apart; finish apart'
	says module-loaded
	never_says rxe0
}

@test "kmemleak finds no leak" {
	no_leaks
}

@test "all modules unload" {
	guest 'rmmod gdr nvidia'
}
