#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# portable.sh BUILD: links a gdrctl that needs only glibc 2.28, on Debian. It is not fully static,
# because it must still load libibverbs and libcuda.
set -euo pipefail
work=$(realpath -m "$1/portable")
sysroot=${GLIBC_SYSROOT:-}
mkdir -p "$work" "$1/packages"

if [ -z "$sysroot" ]; then
	sysroot=$work/glibc/$(uname -m)-conda-linux-gnu/sysroot
	[ -d "$sysroot" ] || command -v micromamba >/dev/null || {
		echo "Install micromamba, or set GLIBC_SYSROOT to a root with glibc 2.28's development files." >&2
		exit 1
	}
	[ -d "$sysroot" ] || micromamba create -q -y -p "$work/glibc" -c conda-forge --override-channels \
		"sysroot_linux-$(uname -m | sed s/x86_//)=2.28"
fi
# The host's headers come last, for the other libraries and for newer system calls.
cc="gcc --sysroot=$sysroot -B$sysroot/usr/lib64 -idirafter /usr/include -idirafter /usr/include/$(gcc -print-multiarch)"

# Debian has no static libsmartcols, so it is built from Debian's source.
if [ ! -e "$work/libsmartcols.a" ]; then
	rm -rf "$work/source"
	mkdir -p "$work/source/lists/partial"
	cd "$work/source"
	# shellcheck disable=SC2016 # apt expands the fields
	apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u >sources.list
	apt=(-qq -o "Dir::State::lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "Dir::Etc::sourcelist=$PWD/sources.list"
		-o Dir::Etc::sourceparts=- -o APT::Sandbox::User=root)
	apt-get "${apt[@]}" update
	apt-get "${apt[@]}" source --download-only util-linux
	tar -xf util-linux_*.orig.tar.xz --strip-components=1
	./configure -q CC="$cc" --disable-all-programs --enable-libsmartcols --disable-shared --disable-nls \
		--without-python --without-tinfo --without-ncursesw >/dev/null
	env -u MAKEFLAGS make -s -j"$(nproc)" libsmartcols.la >/dev/null
	cp .libs/libsmartcols.a "$work"
	cd - >/dev/null
	rm -r "$work/source"
fi

archives=("$work/libsmartcols.a")
for name in expat jansson nl-route-3 nl-3; do
	archives+=("$(gcc -print-file-name="lib$name.a")")
done
make -s -j"$(nproc)" ctl B="$work" CC="$cc" \
	LDLIBS="${archives[*]} packaging/old_glibc.c -pthread -ldl -lm"
strip -o "$1/packages/gdrctl" "$work/gdrctl"
