#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The peermem commands on constructed nodes. tests/vm has them on real modules.

load node
load ../fixtures/modules

# A node where only peermem could register GPU memory, with real ELF files for its modules.
needs_peermem() {
	nvidia_driver 'x86_64 Kernel Module  570.1'
	unload nvidia_peermem
	installed_stack "$RELEASE"
}

why() {
	replay peermem why --json
	json '[.findings[] | select(.id | startswith("peermem")) | "\(.id):\(.severity)"] | join(" ")' "$1"
}

@test "status lists clients with the counts of memory_peers, and the rest as unknown" {
	local dir=sys/kernel/mm/memory_peers name
	put sys/module/nvidia_peermem/version 570.1
	put sys/module/nvidia_peermem/parameters/persistent_api_support 1
	replay peermem status --json
	json '.peermem.details[] | [.name, .version, .invalidates, .live, .counted_by]' '["nv_mem","570.1",false,null,null]'
	for name in nv_mem amdkfd $'odd\e[2J'; do
		put "$dir/$name/version" 1.0
		put "$dir/$name/num_alloc_mrs" 7
		put "$dir/$name/num_dealloc_mrs" 5
		put "$dir/$name/num_reg_bytes" 7340032
		put "$dir/$name/num_dereg_bytes" 5242880
		put "$dir/$name/num_free_callbacks" 1
	done
	replay peermem status
	exits 0
	says 'nv_mem 1.0 nvidia_peermem 2 (2 MiB) 7 (7 MiB) unknown unknown 1'
	says 'amdkfd 1.0 amdgpu'
	never_says $'\e'
}

@test "an unknown client is found by its file" {
	installed_stack "$RELEASE"
	module_file "$RELEASE" extra/fpga.ko '' ib_register_peer_memory_client=0x11
	module fpga
	put sys/module/ib_uverbs/holders/fpga
	put sys/module/ib_uverbs/holders/mlx5_ib
	replay peermem status --json
	json '[.peermem.details[].module]' '["nvidia_peermem","fpga"]'
}

@test "a cause is a failure only where dma-buf does not work, and has no fix on GB10" {
	needs_peermem
	why peermem.not-loaded:fail
	exits 1
	nvidia_driver 'Open Kernel Module for x86_64  570.1'
	why peermem.not-loaded:info
	exits 0
	says 'makes peermem unnecessary'
	gpu "$(switch_port 0 0)" 0 'NVIDIA GB10' 0x2e12
	gpu "$(switch_port 1 0)" 1 'NVIDIA GB10' 0x2e12
	why peermem.not-loaded:info
	finding peermem.not-loaded .fix ''
}

@test "the fix names this node's DKMS package, and status gives the same" {
	needs_peermem
	dkms_package nvidia-current 570.1
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1
	why peermem.stub:fail
	says "dkms install --force nvidia-current/570.1 -k $RELEASE"
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x99
	why peermem.symbol-version:fail
	diagnose
	alarms gpu.no-registration:fail
	says 'with checksum 0x00000099, but ib_uverbs exports it with 0x00000011'
	sed -i /peermem/d "$R/lib/modules/$RELEASE/modules.dep"
	put var/lib/dkms/nvidia-current/570.1/build/make.log "DKMS make.log for nvidia-current-570.1 for kernel $RELEASE (x86_64)"
	why peermem.not-installed:fail
	says 'DKMS failed to build the module'
}

@test "an API that is only on disk is fine while its module is unloaded, but not with an older one loaded" {
	needs_peermem
	drop_symbol ib_register_peer
	why peermem.no-api:fail
	says "update-initramfs -u -k $RELEASE"
	unload ib_uverbs
	replay peermem why --json
	json .peermem.nvidia_peermem.state not-loaded
}

@test "another kernel's build loads where its checksums match" {
	needs_peermem
	BUILT_FOR=6.8.0-0-old module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x11
	why peermem.not-loaded:fail
	BUILT_FOR=6.8.0-0-old LAYOUT=0x2 module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x11
	why peermem.other-kernel:fail
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x11 nvidia_p2p_new=0x5
	why peermem.unknown-symbol:fail
}

@test "a driver that was upgraded under the running one needs a reboot, not a rebuild" {
	needs_peermem
	nvidia_driver 'x86_64 Kernel Module  565.2'
	why peermem.driver-mismatch:fail
	says Reboot
	never_says 'dkms build'
}

@test "modprobe.d is read as modprobe reads it" {
	needs_peermem
	put lib/modprobe.d/a.conf 'blacklist nvidia-peermem'
	why peermem.blacklisted:fail
	put etc/modprobe.d/a.conf '# blacklist nvidia-peermem' $'blacklist nvidia-peermem\r' 'BLACKLIST nvidia_peermem' \
		'install nvidia-peermem modprobe nvidia; modprobe -i nvidia-current-peermem'
	put etc/modprobe.d/b.conf.off 'blacklist nvidia-peermem'
	why peermem.not-loaded:fail
	put proc/cmdline 'ro module_blacklist=nouveau,nvidia_peermem'
	why peermem.blacklisted:fail
	json .peermem.nvidia_peermem.modprobe_errno 1
	put proc/cmdline 'ro nvidia-peermem.peerdirect_support=2'
	why peermem.bad-parameter:fail
	says 'from the kernel command line'
}

@test "nv_peer_mem can replace nvidia-peermem, and an unsigned file is refused under lockdown" {
	needs_peermem
	module nv_peer_mem
	why peermem.conflict:info
	unload nv_peer_mem
	put sys/kernel/security/lockdown 'none [integrity] confidentiality'
	why peermem.unsigned:fail
}

@test "where only nv_peer_mem is installed, the fix loads that, now and at boot" {
	needs_peermem
	sed -i /peermem/d "$R/lib/modules/$RELEASE/modules.dep"
	module_file "$RELEASE" updates/dkms/nv_peer_mem.ko '' ib_register_peer_memory_client=0x11
	diagnose
	alarms gpu.no-registration:fail
	says 'modprobe nv_peer_mem'
	says 'echo nv_peer_mem > /etc/modules-load.d/nv_peer_mem.conf'
	module_file "$RELEASE" updates/dkms/nv_peer_mem.ko '' ib_register_peer_memory_client=0x99
	why peermem.not-installed:fail
	never_says 'modprobe nv_peer_mem'
}

@test "SLES refuses an unsupported module, unless it is allowed; openSUSE does not" {
	needs_peermem
	refuse_unsupported
	why peermem.unsupported:fail
	json .peermem.nvidia_peermem.modprobe_errno 1
	says '/lib/modprobe.d/10-unsupported-modules.conf:2'
	diagnose
	says 'allow-nvidia-peermem.conf'
	jq -r '.findings[].fix' <<<"$output" | grep /etc/modprobe.d | sed "s|/etc/|$R&|" >"$R/fix"
	mkdir -p "$R/etc/modprobe.d"
	sh "$R/fix"
	why peermem.not-loaded:fail
	rm "$R"/etc/modprobe.d/*
	put etc/modprobe.d/20-site.conf 'allow_unsupported_modules 1'
	why peermem.not-loaded:fail
	rm "$R"/etc/modprobe.d/* "$R/proc/sys/kernel/unsupported"
	why peermem.not-loaded:fail
	refuse_unsupported
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x11 supported:external
	why peermem.not-loaded:fail
}

@test "an OFED tree that would make a rebuild repeat the error is named, and dealt with first" {
	needs_peermem
	dkms_package nvidia 570.1
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1 ib_register_peer_memory_client=0x99
	ofed_tree "x86_64/$RELEASE" ib_register_peer_memory_client=0x00000011
	why peermem.symbol-version:fail
	never_says 'would repeat'
	ofed_tree "x86_64/$RELEASE" ib_register_peer_memory_client=0x00000099
	why peermem.symbol-version:fail
	says "from /usr/src/ofa_kernel/x86_64/$RELEASE, although ib_core is not from OFED"
	says 'mv -T /usr/src/ofa_kernel'
	ofed_core
	put etc/os-release ID=rhel
	mv "$R/usr/src/ofa_kernel/x86_64/$RELEASE" "$R/usr/src/ofa_kernel/default"
	why peermem.symbol-version:fail
	says 'from /usr/src/ofa_kernel/default, which does not match the installed OFED'
	says 'dnf install mlnx-ofa_kernel-devel'
	never_says 'mv -T'
	rm -r "$R/usr/src/ofa_kernel"
	module_file "$RELEASE" updates/dkms/nvidia-peermem.ko 570.1
	why peermem.stub:fail
	says "has no headers for Linux $RELEASE"
}

# gdr.ko is diagnosed only on a live node, so the snapshot is made to claim that it is one.
why_not_gdr() {
	"$GDRCTL" snapshot --sysroot "$R" | jq '.node.live = true' >"$R/snapshot"
	run --separate-stderr "$GDRCTL" peermem why --from "$R/snapshot"
}

@test "gdr.ko's fix fits SLES, OFED without headers, a pending reboot and a driver container" {
	installed_stack "$RELEASE"
	dkms_package gdr 0.1.0
	module_file "$RELEASE" updates/dkms/gdr.ko '' rdma_stack:inbox
	refuse_unsupported
	why_not_gdr
	says 'modprobe --allow-unsupported-modules gdr'
	rm "$R/proc/sys/kernel/unsupported"
	put sys/module/mlx_compat/holders/ib_core
	why_not_gdr
	says 'another is still loaded'
	never_says 'dkms build'
	mkdir -p "$R/run/mellanox/drivers/usr/src"
	why_not_gdr
	says 'dkms build --force gdr/0.1.0'
	module_file "$RELEASE" updates/dkms/gdr.ko '' rdma_stack:ofed ib_register_client=0x77
	why_not_gdr
	says 'Load it: modprobe gdr'
	rm -r "$R/run/mellanox"
	ofed_core
	module_file "$RELEASE" updates/dkms/gdr.ko '' rdma_stack:inbox
	why_not_gdr
	says "/usr/src/ofa_kernel has no headers for Linux $RELEASE, so a build would stop"
	ofed_tree "x86_64/$RELEASE" ib_register_client=0x00000010
	why_not_gdr
	says 'dkms build --force gdr/0.1.0'
	never_says ofa_kernel
}

@test "a damaged module file is reported, and a missing module tree is unknown" {
	needs_peermem
	echo rubbish >"$R/lib/modules/$RELEASE/updates/dkms/nvidia-peermem.ko"
	replay peermem why --json
	json '.peermem.nvidia_peermem | [.state, .certain]' '["not-loaded",false]'
	says 'it is damaged: reinstall'
	rm -r "$R/lib/modules"
	why peermem.unknown:unknown
	exits 3
}

@test "without gdr.ko the cases run and are unknown, and the commands that need it say why" {
	MOCK_CUDA_LOG=$R/calls live peermem test --json
	exits 3
	json '[.cases[].result] | group_by(.) | map("\(length) \(.[0])")' '["1 skip","11 unknown"]'
	[ "$(grep -cE 'cuMem(Create|Map|Unmap|Release)$' "$R/calls")" = 4 ]
	MOCK_VERBS_FAULT=flip live peermem test GPU1 --case aligned
	exits 1
	says 'GPU1 via mlx5_1/1'
	says 'bit 5 is flipped'
	for command in 'peermem trace' dmabuf events 'test --trace'; do
		# shellcheck disable=SC2086 # the words split
		live $command
		exits 3
		says 'this command needs gdr.ko'
	done
}

@test "bad usage exits with 2 and names the mistake" {
	local words
	for words in 'peermem bogus' 'peermem test --case bogus' 'peermem test GPU9' 'dmabuf --vfio bogus' 'dmabuf --size 1G'; do
		# shellcheck disable=SC2086 # the words split
		live $words
		exits 2
		says "${words##* }"
	done
}

@test "trace says so when gdr.ko answers that the kernel has no kprobes" {
	touch "$R/dev/gdr"
	inside "LD_PRELOAD=$BUILD/tests/no-kprobes.so gdrctl peermem trace -D 1"
	exits 3
	says 'this kernel has no kprobes'
}

@test "peermem why is undecided when no GPU has its driver" {
	needs_peermem
	unload nvidia
	rm "$R"/sys/bus/pci/devices/000?:03:00.0/driver
	why peermem.not-loaded:unknown
	exits 3
	says 'no GPU is bound to its driver'
}

@test "peermem why MODULE diagnoses another maker's client, and leaves nvidia-peermem out" {
	needs_peermem
	replay peermem why acme-peer
	exits 1
	says 'acme_peer is not installed for this kernel'
	never_says nvidia
	module_file "$RELEASE" updates/dkms/acme-peer.ko 1.0 ib_register_peer_memory_client=0x11
	replay peermem why acme-peer
	exits 1
	says 'modprobe acme_peer'
	never_says nvidia
	module_file "$RELEASE" updates/dkms/acme-peer.ko 1.0 ib_register_peer_memory_client=0x12
	replay peermem why acme-peer
	exits 1
	says 'acme_peer expects ib_register_peer_memory_client with checksum 0x00000012'
	says 'then load it: modprobe acme_peer'
	never_says nvidia
	drop_symbol ib_register_peer
	replay peermem why acme-peer --json
	json '[.findings[].id]' '["peermem.no-api"]'
	replay peermem why ./acme-peer.ko
	exits 2
	says "give a module's name"
}
