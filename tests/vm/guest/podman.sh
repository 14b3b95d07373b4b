# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Sets Podman up in a guest without systemd, with an image called my-image that has libibverbs.

mkdir -p /dev/pts /dev/shm /etc/containers
mount -t devpts devpts /dev/pts
mount -t cgroup2 none /sys/fs/cgroup
printf '%s\n' '[engine]' 'cgroup_manager = "cgroupfs"' 'events_logger = "none"' >/etc/containers/containers.conf
printf '%s\n' '[storage]' 'driver = "vfs"' 'graphroot = "/run/graph"' 'runroot = "/run/containers"' \
	>/etc/containers/storage.conf
cp "$PROGRAMS/gdrctl" /root

files=(/usr/bin/sleep /usr/lib/*/{libibverbs.so.1,librdmacm.so.1,libibumad.so.3,libibverbs/librxe-*})
# shellcheck disable=SC2046 # the paths split
tar -chP --transform 's|^/||' "${files[@]}" /etc/{os-release,libibverbs.d/rxe.driver} \
	$(ldd /root/gdrctl "${files[@]}" | grep -o '[[:space:]]/[^ ]*' | sort -u) | podman import -q - my-image
