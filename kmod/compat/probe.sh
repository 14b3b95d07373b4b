#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probe.sh SOURCE RESULT SYMVERS CC [FLAG...]
# Writes a GDR_HAVE_<NAME> line to RESULT if SOURCE compiles and the symbol on its "export:"
# line, if it has one, is in SYMVERS. Without the control probes must_compile and must_fail,
# a broken toolchain would look like a kernel with no features.
set -eu
source=$1 result=$2 symvers=$3
shift 3
name=$(basename "$source" .c)
log=${result%.result}.log
symbol=$(sed -n 's|^/\* export: \(.*\) \*/$|\1|p' "$source")

mkdir -p "$(dirname "$result")"
have=yes
"$@" -Werror=implicit-function-declaration -Werror=incompatible-pointer-types \
	-Wno-missing-prototypes -Wno-missing-declarations -fsyntax-only "$source" >"$log" 2>&1 ||
	have=no
[ -z "$symbol" ] || grep -qw "$symbol" "$symvers" || have=no

case $name:$have in
must_compile:no | must_fail:yes)
	cat "$log" >&2
	echo "gdr: the control probe $name gave the wrong result. Check that the compiler" \
		"is the one this kernel was built with, and that its headers are complete." >&2
	exit 1
	;;
must_*:* | *:no) : >"$result" ;;
*) echo "#define GDR_HAVE_$(echo "$name" | tr '[:lower:]' '[:upper:]') 1" >"$result" ;;
esac
