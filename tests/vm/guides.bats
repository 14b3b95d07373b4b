#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guides that need a kernel, in guests of the kernel "full". The containers are Podman's.
# shellcheck disable=SC2016 # the guests expand their commands

load guest
load ../guide

setup_file() {
	only_on full
	boot_pair
	both 'printf "#!/bin/sh\nexec \"\$@\"\n" >/usr/bin/sudo; chmod +x /usr/bin/sudo'
}

both() {
	on a "$1" &
	on b "$1"
	wait $!
}

# A command marked "# waits" is a server. It starts after the previous server has exited.
on_host() {
	if [[ $2 == *'# waits'* ]]; then
		on "$1" '[ ! -e /tmp/server.pid ] || { rm /tmp/server.pid; served; }'
		run on "$1" "cd /root; . ./.profile; serve ${2%#*}"
	else
		run on "${1:-a}" "cd /root; . ./.profile; $2"
	fi
}

@test "the Soft-RoCE guide's commands print what it shows" {
	both ': >/root/.profile'
	follow_guide soft-roce on_host
}

@test "the container guide's commands print what it shows" {
	both 'rdma link add rxe0 type rxe netdev eth0; . /gdr/tests/vm/guest/podman.sh'
	on_container_host() {
		on_host "$@"
		[[ $2 != FLAGS=* ]] || on "$1" "cat >>/root/.profile <<'END'
$2
END"
	}
	follow_guide container on_container_host
}

@test "the peermem guide's commands print what it shows" {
	"$LAB" stop "$GUESTS/b"
	boot a dma
	on a 'gpudirect_up 0000:04:00.0; set_parameter nvidia pin_error 22
		mkdir -p /lib/modules/$(uname -r)/updates /etc/modprobe.d; cd /lib/modules/$(uname -r)
		find kernel -name "*.ko*" ! -name "ib_core.*" -delete
		cp /gdr/build/lab/$KERNEL/{gdr,peer_api,nvidia,nvidia-peermem}.ko updates; depmod
		echo "options nvidia_peermem peerdirect_support=7" >/etc/modprobe.d/peermem.conf
		printf "#!/bin/sh\nexec register 1\n" >/root/job; chmod +x /root/job
		cat >/root/.profile <<-"END"
			sudo() { "$@"; }
			export LD_LIBRARY_PATH=$PROGRAMS/tests/cuda MOCK_CUDA_GPUS=0000:03:00.0
			gdrctl() { command gdrctl "$@" $([[ "$*" == *test* ]] && echo --gpu 03:00.0); }
		END'
	on_gpu_host() {
		[[ $2 != *'peermem test'* ]] || on a 'set_parameter nvidia pin_error 0'
		on_host "$@"
	}
	follow_guide peermem on_gpu_host
}
