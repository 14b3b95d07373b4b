#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names from a node or a snapshot are quoted in the commands of a fix, and stay readable.
# shellcheck disable=SC2016 # these are names, and must not be expanded

load node

rename_nic() {
	mv "$R/sys/class/infiniband/$(<"$R/sys/class/infiniband_verbs/uverbs0/ibdev")" "$R/sys/class/infiniband/$1"
	put sys/class/infiniband_verbs/uverbs0/ibdev "$1"
}

@test "a device's name comes out of a pasted line as it went in" {
	local name
	put etc/nccl.conf NCCL_IB_HCA=nothing
	cd "$BATS_TEST_TMPDIR"
	for name in 'a$(>ran)b' "a'\`>ran\`\\" $'a\n>ran' 'café网卡'; do
		rename_nic "$name"
		diagnose
		[ "$(bash -c "$(jq -r '.findings[].fix' <<<"$output" | grep '^  NCCL_IB_HCA=')"'; echo "$NCCL_IB_HCA"')" = "=$name:1,mlx5_1:1" ] ||
			mismatch "on $name"
		[ ! -e ran ]
	done
}

@test "a name from an edited snapshot cannot point a fix at another folder, or become an option" {
	local version saved=$BATS_TEST_TMPDIR/saved
	rm "$R"/sys/bus/pci/devices/000?:03:00.0/driver
	unload nvidia
	put var/lib/dkms/nvidia/550.1/left
	put etc/nccl.conf NCCL_IB_DISABLE=1
	replay snapshot -o "$saved"
	run "$GDRCTL" status --from "$saved"
	says 'rm -r /var/lib/dkms/nvidia/550.1'
	for version in ../../../../home .. '' 'a/../..'; do
		run "$GDRCTL" status --from <(jq --arg v "$version" '.node.policy.dkms[0].version = $v' "$saved")
		exits 1
		never_says 'rm -r'
	done
	run "$GDRCTL" status --from <(jq '.node.system.release = "../../etc"' "$saved")
	says 'dkms autoinstall -k RELEASE'
	run "$GDRCTL" status --from <(jq '.node.nccl.settings[0].file = "--expression=e id"' "$saved")
	says "'./--expression=e id'"
}

@test "printable UTF-8 stays readable and aligned, and characters that reorder a line are escaped" {
	rename_nic réseau
	put sys/class/dmi/id/product_name $'服务器 \xe2\x80\xae\xc2\x9b\xff'
	LC_ALL=C replay status
	[[ $output == *$'\nréseau/1  0000:04:00.0'* && $output == *$'\nmlx5_1/1  0001:04:00.0'* ]] || mismatch misaligned
	replay report -o -
	says '| Machine | 服务器 \\xe2\\x80\\xae\\xc2\\x9b\\xff |'
}
