# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The Arm guest. Its root is only unpacked, since nothing here can run Arm programs, and it is also
# the sysroot that gdrctl is cross-built against.

ARM64_PACKAGES=(
	base-files bash busybox-static coreutils diffutils findutils grep hostname ibverbs-providers
	iproute2 kmod mount sed util-linux libc6-dev libexpat1-dev libibverbs-dev libjansson-dev
	libfabric-dev libkmod-dev libnl-route-3-dev librdmacm-dev libsmartcols-dev
)

# arm64_prepare BUILD_ROOT DIR: the kernel is already unpacked in BUILD_ROOT.
arm64_prepare() {
	local guest=$2/guest release tree name

	release=$(cat "$2/release")
	echo "lab: unpacking an Arm root in $guest"
	root_install "$1" gcc-aarch64-linux-gnu
	mkdir -p "$guest"/usr/{bin,sbin,lib/modules} "$guest"/{dev,proc,run,sys,tmp}
	for name in bin sbin lib; do
		ln -s "usr/$name" "$guest/$name"
	done
	debs_open "$2/debs" arm64 "$(root_sources bookworm)"
	# shellcheck disable=SC2046 # a word for each package
	debs_unpack "$guest" $(apt-get "${DEBS_APT[@]}" -s --no-install-recommends install \
		"${ARM64_PACKAGES[@]}" dash | awk '$1 == "Inst" { print $2 }')
	cp -a "$1/lib/modules/$release" "$guest/lib/modules"
	rm "$1/boot/vmlinuz-$release"
	# A later archive's file replaces an earlier one's: here, the x86 busybox.
	tree=$(mktemp -d)
	cp "$guest/bin/busybox" "$tree"
	(cd "$tree" && echo busybox | cpio -o -H newc --quiet) >>"$2/initrd"
	rm -r "$tree"
}

# Builds gdrctl and the guest's test programs in build/arm64.
arm64_programs() {
	local guest=$CACHE/kernel-arm64/guest out=build/arm64
	local libraries=$guest/usr/lib/aarch64-linux-gnu

	PKG_CONFIG_SYSROOT_DIR=$guest PKG_CONFIG_LIBDIR=$libraries/pkgconfig \
		make -s -C "$TOP" -j"$(nproc)" B=$out WERROR=-Werror \
		CC="aarch64-linux-gnu-gcc-12 --sysroot=$guest" \
		$out/gdrctl $out/tests/{register,rename-device,cuda/libcuda.so.1,hip/libamdhip64.so,dmabuf-verb.so}
	chown -R --reference="$TOP" "$TOP/$out"
}
