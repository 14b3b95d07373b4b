# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Packages that are only unpacked, from suites and components that no root has.

# debs_fetch DIR ARCH SOURCES PACKAGE...: downloads into DIR, with a package state of its own.
debs_fetch() {
	local dir=$1

	rm -rf "$dir"
	mkdir -p "$dir/lists/partial"
	echo "$3" >"$dir/sources.list"
	DEBS_APT=(-qq -o "Dir::State=$dir" -o "Dir::State::lists=$dir/lists" -o Dir::State::status=/dev/null
		-o "Dir::Cache=$dir" -o "Dir::Etc::sourcelist=$dir/sources.list" -o Dir::Etc::sourceparts=-
		-o "APT::Architecture=$2" -o "APT::Architectures=$2" -o APT::Sandbox::User=root
		-o Acquire::Languages=none -o APT::Update::Post-Invoke::=true)
	apt-get "${DEBS_APT[@]}" update
	env -C "$dir" apt-get "${DEBS_APT[@]}" download "${@:4}"
}

# Leaves NVIDIA's nvidia-peermem source, and its version, in $CACHE/nvidia-peermem.
vendor_peermem() (
	local dir=$CACHE/nvidia-peermem

	exec 8>"$dir.lock"
	flock 8
	[ ! -e "$dir/version" ] || return 0
	echo "lab: fetching nvidia-peermem's source"
	debs_fetch "$dir.debs" amd64 "deb $(mirror Debian) trixie contrib" nvidia-open-kernel-dkms
	mkdir -p "$dir"
	dpkg-deb --fsys-tarfile "$dir.debs"/*.deb |
		tar -x -C "$dir" --strip-components=5 --wildcards '*/nvidia-peermem/*.[ch]'
	: >"$dir/conftest.h"
	dpkg-deb -f "$dir.debs"/*.deb Version | cut -d- -f1 >"$dir/version"
	rm -r "$dir.debs"
)
