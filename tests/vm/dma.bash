# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the suites on the lab's NIC and GPU. Their tests share one guest and run in order.

load guest

setup_file() {
	boot main dma
	guest 'gpudirect_up; load gdr; load nvidia-peermem'
}

# gpu_test OPTION...: runs gdrctl test, with a timeout long enough for a slow guest.
gpu_test() {
	run guest "on_gpu test -s 1M --timeout 600 $*"
}

# gpu_test_during ACTION: runs gdrctl test, and makes the GPU driver perform ACTION between two
# messages of the first GPU transfer.
gpu_test_during() {
	run guest "during_transfer $1 on_gpu test -d labnic0 -s 1M --timeout 600 --json"
}

# outcomes MEMORY:RESULT...
outcomes() {
	json '[.results[] | "\(.memory):\(.result)"] | unique | join(" ")' "$*"
}

needs_dmabuf_regions() {
	[ "$LAB_KERNEL" != 5.10 ] || skip "Linux 5.10 cannot register a dma-buf"
}

no_mappings_left() {
	guest 'cd /sys/module/nvidia/parameters; eventually grep -qx 0 nr_mappings; grep -qx 0 pinned_bytes'
}
