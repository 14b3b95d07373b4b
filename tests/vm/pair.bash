# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Named guests in the folder $GUESTS, for the tests and the benchmarks.

# boot NAME MACHINE [QEMU ARG...]
boot() {
	"$LAB" start "$GUESTS/$1" "$LAB_KERNEL" "${@:2}"
}

# Guests a (192.0.2.1, 2001:db8::1) and b (.2, ::2), joined by a cable.
boot_pair() {
	local cable=$GUESTS/cable n=1 name
	local -A other=([a]=b [b]=a)

	for name in a b; do
		boot $name plain -device "virtio-net-pci,netdev=cable,romfile=,mac=02:00:00:00:00:0$n,speed=10000,duplex=full" \
			-netdev "dgram,id=cable,local.type=unix,local.path=$cable.$name,remote.type=unix,remote.path=$cable.${other[$name]}" &
		n=$((n + 1))
	done
	wait
	on a 'drivers_up; ip link set eth0 mtu 9000; net_up eth0 192.0.2.1/24 2001:db8::1/64' &
	on b 'drivers_up; ip link set eth0 mtu 9000; net_up eth0 192.0.2.2/24 2001:db8::2/64'
	wait $!
}

# on NAME COMMAND
on() {
	"$LAB" exec "$GUESTS/$1" "${@:2}"
}
