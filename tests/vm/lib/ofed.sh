# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A constructed OFED tree: the kernel's RDMA headers with another layout of struct ib_client, and
# stand-ins for mlx_compat and ib_core that were built with them, so their checksums differ.

# Leaves those two and a gdr.ko that was built against them in build/ofed/KERNEL.
kernel_ofed() {
	local root=$CACHE/kernel-$1/root out=$TOP/build/ofed/$1 work=/tmp/gdr-ofed-$1 release kdir tree

	kernel_prepare "$1"
	release=$(cat "$CACHE/kernel-$1/release")
	kdir=/lib/modules/$release/build
	tree=$work/ofa_kernel/x86_64/$release
	# For one kernel, the tree is an earlier kernel's whose modules are linked in, as on RHEL.
	[ "$1" != newest ] || tree=$work/ofa_kernel/x86_64/earlier
	rm -rf "$root$work" "$out"
	mkdir -p "$root$tree/include/rdma" "$root$work/ofa_kernel/x86_64/other" "$out"
	mkdir -p "$root$work/modules/$release/weak-updates"
	ln -s /lib/modules/earlier/extra/ib_core.ko "$root$work/modules/$release/weak-updates"
	cp -r "$TOP"/tests/mock/ofed/. "$root$tree"
	in_root "$root" sed '/^struct ib_client {/a void *only_in_ofed[3];' \
		"/lib/modules/$release/source/include/rdma/ib_verbs.h" >"$root$tree/include/rdma/ib_verbs.h"
	# OFED's "default" link, which may point to another kernel's tree. The build must ignore it.
	: >"$root$work/ofa_kernel/x86_64/other/Module.symvers"
	ln -s x86_64/other "$root$work/ofa_kernel/default"
	in_root "$root" make -s -C "$kdir" M="$tree" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	(cd "$TOP" && cp -r --parents Kbuild Makefile dkms.conf include kmod "$root$work")
	in_root "$root" make -s -C "$work" -j"$(nproc)" kmod KDIR="$kdir" OFED_ROOT="$work/ofa_kernel" \
		MODULES_ROOT="$work/modules"
	cp "$root$work/gdr.ko" "$root$tree"/*.ko "$out"
	chown -R --reference="$TOP" "$TOP/build/ofed"
}
