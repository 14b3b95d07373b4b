# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Packages that are only unpacked, from suites and components that no root has.

# debs_open DIR ARCH SOURCES: creates a private apt state in DIR. Pass DEBS_APT to apt to use it.
debs_open() {
	local dir=$1

	DEBS_DIR=$dir
	rm -rf "$dir"
	mkdir -p "$dir/lists/partial"
	echo "$3" >"$dir/sources.list"
	DEBS_APT=(-qq -o "Dir::State=$dir" -o "Dir::State::lists=$dir/lists" -o Dir::State::status=/dev/null
		-o "Dir::Cache=$dir" -o "Dir::Etc::sourcelist=$dir/sources.list" -o Dir::Etc::sourceparts=-
		-o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Sandbox::User=root
		-o Acquire::Languages=none -o Acquire::Check-Valid-Until=false)
	apt-get "${DEBS_APT[@]}" update
}

# debs_unpack DIR PACKAGE...: unpacks them into DIR, and removes the private apt state.
debs_unpack() {
	local deb

	env -C "$DEBS_DIR" apt-get "${DEBS_APT[@]}" download "${@:2}"
	for deb in "$DEBS_DIR"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
	done
	rm -r "$DEBS_DIR"
}

# Leaves NVIDIA's nvidia-peermem source, and its version, in $CACHE/nvidia-peermem.
vendor_peermem() (
	local dir=$CACHE/nvidia-peermem source

	exec 8>"$dir.lock"
	flock 8
	[ ! -e "$dir/version" ] || return 0
	echo "lab: fetching nvidia-peermem's source"
	debs_open "$dir.debs" amd64 "deb $(mirror Debian) trixie contrib"
	mkdir -p "$dir/package"
	debs_unpack "$dir/package" nvidia-open-kernel-dkms
	source=$(echo "$dir"/package/usr/src/nvidia*)
	cp "$source"/nvidia-peermem/*.[ch] "$dir"
	rm -r "$dir/package"
	: >"$dir/conftest.h"
	echo "${source##*-}" >"$dir/version"
)
