# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Read before every command that runs in a guest.

KERNEL=$(</proc/cmdline)
KERNEL=${KERNEL##*lab=}

# load MODULE [PARAMETER...]: one of the modules that `lab build` made.
load() {
	insmod "/gdr/build/lab/$KERNEL/$1.ko" "${@:2}"
}

drivers_up() {
	modprobe -qa virtio_net nvme || true
	modprobe -a ib_uverbs rdma_ucm rdma_rxe
}

drivers_down() {
	local module

	for module in rdma_rxe rdma_ucm rdma_cm iw_cm ib_cm ib_uverbs ib_uverbs_support ib_core; do
		[ ! -d /sys/module/$module ] || rmmod $module
	done
}

# net_up INTERFACE ADDRESS...
net_up() {
	local address

	echo 0 >"/proc/sys/net/ipv6/conf/$1/accept_dad"
	for address in "${@:2}"; do
		ip address replace "$address" dev "$1"
	done
	ip link set "$1" up
}

# eventually COMMAND...: retries for up to a minute.
eventually() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || return 1
		sleep 0.1
	done
}

# storm [WRAPPER...]: sends random requests to /dev/gdr until `calm` is called. They also stop if the
# guest command fails, so that the device is not left open for a later test. The kernel holds a
# reference to a module while it arms a probe in it, so use `eventually rmmod` during a storm.
storm() {
	rm -f /tmp/calm
	trap 'touch /tmp/calm; wait' EXIT
	"$@" ioctl storm /tmp/calm &
	STORM=$!
}

calm() {
	touch /tmp/calm
	wait "$STORM"
}

# regions_come_and_go NIC: lists regions while a job makes and destroys them on the lab's NIC at that
# address, and then while the NIC is removed under a job that holds one.
regions_come_and_go() {
	local sweep holder

	echo "$1" | tee /sys/bus/pci/drivers/labnic/{unbind,bind} >/dev/null
	rm -f /tmp/calm /tmp/release
	trap 'touch /tmp/calm /tmp/release; wait' EXIT
	ioctl regions /tmp/calm &
	sweep=$!
	register hold /tmp/release &
	holder=$!
	register 20 2 >/dev/null &
	eventually has_gpudirect $holder
	wait $!
	gdrctl jobs &>/dev/null &
	echo "$1" >/sys/bus/pci/drivers/labnic/unbind &
	sleep 1
	touch /tmp/release /tmp/calm
	wait $sweep
	wait
	bind_driver labnic "$1"
}

has_gpudirect() {
	[[ $(gdrctl jobs --json "$1") == *'"gpudirect": "yes"'* ]]
}

# serve COMMAND...: starts a server, and returns when it listens. `served` waits for it to exit
# and prints its output.
serve() {
	rm -f /tmp/server.status
	(
		"$@" &>/tmp/server.out &
		echo $! >/tmp/server.pid
		wait $! && echo 0 >/tmp/server.status || echo $? >/tmp/server.status
	) &>/dev/null &
	eventually listening "$@"
}

listening() {
	if [[ " $* " == *ping\ * || " $* " == *" -R "* ]]; then
		[[ $(rdma resource show cm_id) == *LISTEN* ]]
	else
		[[ $(</proc/net/tcp) == *":4853 00000000:0000 0A"* ]]
	fi
}

served() {
	eventually test -s /tmp/server.status
	cat /tmp/server.out
	return "$(</tmp/server.status)"
}

as_nobody() {
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# set_parameter MODULE NAME VALUE
set_parameter() {
	echo "$3" >"/sys/module/$1/parameters/$2"
}

# bind_driver DRIVER BDF
bind_driver() {
	local dir=/sys/bus/pci/devices/$2

	[ ! -e "$dir/driver" ] || echo "$2" >"$dir/driver/unbind"
	echo "$1" >"$dir/driver_override"
	echo "$2" >/sys/bus/pci/drivers_probe
}

# gpudirect_up [BDF...]: loads the lab's GPU driver and peer-memory core, and binds its NIC driver to
# these NVMe controllers (default: the two in the machine "dma"). Does not load nvidia-peermem.
gpudirect_up() {
	local nic

	modprobe ib_uverbs
	load peer_api
	load nvidia
	load labnic
	[ $# != 0 ] || set -- 0000:04:00.0 0000:05:00.0
	for nic in "$@"; do
		bind_driver labnic "$nic"
	done
}

# set_domain BDF TYPE: gives a lab NIC an IOMMU domain of the type identity or DMA.
set_domain() {
	echo "$1" >/sys/bus/pci/drivers/labnic/unbind
	echo "$2" >"/sys/bus/pci/devices/$1/iommu_group/type"
	bind_driver labnic "$1"
}

# with_cuda COMMAND...: runs it with the stand-in libcuda, and the lab NIC's dma-buf verb.
with_cuda() {
	LD_LIBRARY_PATH=$PROGRAMS/tests/cuda MOCK_CUDA_GPUS=0000:03:00.0 \
		LD_AUDIT=${DMABUF_VERB-$PROGRAMS/tests/dmabuf-verb.so} "$@"
}

# on_gpu COMMAND [OPTION...]: gdrctl, with the accelerator as its GPU.
on_gpu() {
	with_cuda gdrctl "$@" --gpu 03:00.0
}

# lab_nic_up: the peer-memory core, gdr.ko and the NIC beside the accelerator, with no driver for that.
lab_nic_up() {
	modprobe ib_uverbs
	load peer_api
	load labnic
	bind_driver labnic 0000:04:00.0
	load gdr
}

# with_dmabuf_verb COMMAND...: lets it register a dma-buf with the lab's NIC.
with_dmabuf_verb() {
	LD_AUDIT=$PROGRAMS/tests/dmabuf-verb.so "$@"
}

# on_acme COMMAND [OPTION...]: gdrctl, with the example plug-in for the accelerator driver acme.ko.
on_acme() {
	with_dmabuf_verb gdrctl "$@" --memory-plugin "$PROGRAMS/tests/acme.so" --gpu 03:00.0
}

# on_vfio COMMAND [OPTION...]: like on_gpu, with vfio-pci exporting the accelerator's BAR.
on_vfio() {
	MOCK_CUDA_VFIO=/dev/vfio/$(basename "$(readlink /sys/bus/pci/devices/0000:03:00.0/iommu_group)") on_gpu "$@"
}

# during_transfer ACTION COMMAND...: runs COMMAND, and makes the GPU driver perform ACTION before the
# third message in GPU memory. /tmp/action then says "done" or "refused".
during_transfer() {
	trap "set_parameter labnic pause_at 0; set_parameter labnic paused 0" EXIT
	set_parameter labnic pause_at 3
	"${@:2}" &
	until grep -q Y /sys/module/labnic/parameters/paused; do
		kill -0 $!
		sleep 0.1
	done
	(set_parameter nvidia action "$1" 2>/dev/null && echo "done" || echo refused) >/tmp/action
	set_parameter labnic paused 0
	wait $!
}

# follow NAME COMMAND...: starts a gdrctl that follows a stream into /tmp/NAME, and returns when it
# has subscribed. `finish NAME` ends it and prints its output.
follow() {
	rm -f "/tmp/$1".*
	(
		"${@:2}" >"/tmp/$1" 2>"/tmp/$1.err" &
		echo $! >"/tmp/$1.pid"
		wait $! && echo 0 >"/tmp/$1.status" || echo $? >"/tmp/$1.status"
	) &>/dev/null &
	eventually grep -qsE 'gdrctl: (tracing|watching)' "/tmp/$1.err"
}

finish() {
	kill "-${2:-TERM}" "$(<"/tmp/$1.pid")"
	eventually test -s "/tmp/$1.status"
	cat "/tmp/$1"
	return "$(<"/tmp/$1.status")"
}

to_vfio() {
	modprobe vfio-pci
	bind_driver vfio-pci "$1"
}
