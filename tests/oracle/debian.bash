# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# unpack_trixie COMPONENT DIR PACKAGE...: unpacks packages of Debian 13 as DIR. Nothing is installed,
# and apt's own sources stay as they are.
unpack_trixie() (
	set -e
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	mkdir -p lists/partial cache
	# shellcheck disable=SC2016 # apt expands the field
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie $1" >sources.list
	apt=(apt-get -qq -o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
		-o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User=root)
	"${apt[@]}" update
	"${apt[@]}" download "${@:3}"
	for deb in *.deb; do
		dpkg-deb -x "$deb" files
	done
	mv files "$2"
)
