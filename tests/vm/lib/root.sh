# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian roots. Each is both a guest's root and the chroot that builds its modules.

ROOT_PACKAGES=(
	bsdextrautils dkms ethtool gcc ibverbs-providers ibverbs-utils iproute2 jq kmod libc6-dev
	libdw1 libelf1 libexpat1 libjansson4 libnl-3-200 libnl-route-3-200 libsmartcols1 make mount nftables
	pahole pciutils perftest procps rdmacm-utils sparse xz-utils
)
# Only for Debian 12. In Debian 13 they bring in ROCm and LLVM.
JOB_PACKAGES=(libfabric-bin ucx-utils)

# mirror LABEL: the archive that this machine's apt uses for Debian or Debian-Security.
mirror() {
	local uri

	# shellcheck disable=SC2016 # apt expands the field
	uri=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
	[ -n "$uri" ] || die "apt has no source labelled $1; add one and run apt-get update"
	echo "$uri"
}

root_sources() {
	local debian security

	debian=$(mirror Debian) && security=$(mirror Debian-Security) || exit
	echo "deb $debian $1 main"
	echo "deb $security $1-security main"
	[ "$1" != trixie ] || echo "deb $debian $1-backports main"
}

# in_root ROOT COMMAND...: objtool needs /proc.
in_root() {
	# shellcheck disable=SC2016 # the inner shell expands these
	unshare -m sh -c 'mount -t proc proc "$0/proc" && exec chroot "$0" "$@"' \
		"$1" env -C / -u MAKEFLAGS -u MAKELEVEL -u TMPDIR LC_ALL=C \
		DEBIAN_FRONTEND=noninteractive PATH=/usr/sbin:/usr/bin "${@:2}"
}

root_install() {
	in_root "$1" apt-get -qq update
	in_root "$1" apt-get -qq -o Dpkg::Use-Pty=0 install -y --no-install-recommends "${@:2}" >/dev/null
}

# root_prepare SUITE[-VARIANT]
root_prepare() (
	local suite=${1%-*} root=$CACHE/root-$1

	[ "$1" != bookworm ] || ROOT_PACKAGES+=("${JOB_PACKAGES[@]}")
	exec 8>"$root.lock"
	flock 8
	if [ ! -e "$root/.packages" ]; then
		echo "lab: making a Debian $suite root in $root"
		rm -rf "$root"
		root_sources "$suite" >"$root.list"
		apt-config dump --no-empty Acquire::http Acquire::https >"$root.conf"
		# It hands dash a descriptor by number, and dash takes none above 9.
		mmdebstrap --quiet --variant=apt --mode=root \
			--keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
			--aptopt="$root.conf" \
			--dpkgopt='path-exclude=/usr/share/doc/*' \
			--dpkgopt='path-exclude=/usr/share/locale/*' \
			"$suite" "$root" "$root.list" 3>&- 4>&- 5>&- 6>&- 7>&-
		printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
		chmod +x "$root/usr/sbin/policy-rc.d"
		: >"$root/.packages"
	fi
	if [ "$(cat "$root/.packages")" != "${ROOT_PACKAGES[*]}" ]; then
		echo "lab: installing the guest's tools in $root"
		root_install "$root" "${ROOT_PACKAGES[@]}"
		echo "${ROOT_PACKAGES[*]}" >"$root/.packages"
	fi
)
