#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl nccl`, and the rules on NCCL's settings.

load node

conf() {
	put etc/nccl.conf "$@"
}

predict() {
	replay nccl --json "$@"
}

# random_conf SEED: lines that are right, nearly right, and nonsense.
random_conf() {
	awk -v seed="$1" 'function pick(list,  parts) { return parts[1 + int(rand() * split(list, parts, "|"))] }
	BEGIN {
		srand(seed)
		for (i = 0; i < 60; i++)
			printf "%s%s%s%s%s", pick("|||||export | |#|# |\t"), pick("NCCL_X|NCCL_x|X|") int(rand() * 12),
				pick("=|=|=|=| =|= |==|"), pick("1|\"1\"|true|a=b|^x,y|1 # note||0x10| |\r"), pick("\n|\n|\n|\r\n|\n\n|\r\r\n")
		printf "=nameless\nNCCL_LONG=%01100d\nNCCL_LAST=%s", 7, pick("end|end\r")
	}'
}

same_as_libnccl() {
	local library=${GDR_LAB_CACHE:-/var/cache/gdr-lab}/nccl-$1/lib/libnccl.so.2 seed file
	[ -e "$library" ] || skip "no $library; tests/oracle/fetch-nccl gets it"
	[ ! -e /etc/nccl.conf ] || skip "this machine has an /etc/nccl.conf"
	unshare -rn true || skip "cannot make a network namespace"
	for seed in {1..12}; do
		random_conf "$seed" >"$BATS_TEST_TMPDIR/$seed.conf"
	done
	# A wheel's library has no version in its name.
	cp -L "$library" "$R/$LIBDIR/libnccl.so.2"
	predict
	json '.nccl.version[:4]' "$1"
	for file in "$BATS_TEST_TMPDIR"/*.conf "$CORPUS"/nccl-conf/*.conf; do
		[ -e "$file" ] || continue
		diff <("$BUILD/tests/nccl-settings" "$1" "$file" | sort -z | cat -A) \
			<(unshare -rn env -i NCCL_CONF_FILE="$file" "$BUILD/tests/nccl-environ" "$library" 2>/dev/null |
				grep -zv '^NCCL_CONF_FILE=' | sort -z | cat -A)
	done
}

@test "nccl.conf is read as libnccl 2.27 reads it" {
	same_as_libnccl 2.27
}

@test "nccl.conf is read as libnccl 2.32 reads it" {
	same_as_libnccl 2.32
}

@test "a plain node uses IB and tries GPUDirect, with each port's own GID" {
	roce 0 192.0.2.1
	roce 1
	gid mlx5_1 6 'IB/RoCE v1' ::ffff:198.51.100.1 eth1
	gid mlx5_1 7 'RoCE v2' ::ffff:198.51.100.1 eth1
	predict --strict
	exits 0
	json .nccl.transport.name IB
	json '[.nccl.ports[].gid_index]' '[3,7]'
	json '[.nccl.gpus[] | "\(.nic) \(.path) \(.tries_gpudirect)"]' '["mlx5_0 PIX yes","mlx5_1 PIX yes"]'
}

@test "the environment overrides the home file, which overrides /etc, and the source line is named" {
	conf '# site' NCCL_IB_DISABLE=1
	predict
	json '.nccl.transport | [.name, .setting.file, .setting.line]' '["Socket","/etc/nccl.conf",2]'
	alarms nccl.transport:warn
	finding nccl.transport .scope node
	put root/.nccl.conf NCCL_IB_DISABLE=0
	predict --strict
	exits 0
	environment HOME=/root NCCL_NET=socket
	predict
	finding nccl.transport .scope process
	says 'unset NCCL_NET'
	environment NCCL_IB_DISABLE=
	predict
	json .nccl.transport.name IB
}

@test "a graph file warns, and so does a topology file that is not XML" {
	conf NCCL_GRAPH_FILE=/opt/graph.xml
	diagnose
	alarms nccl.fixed-file:warn
	conf NCCL_TOPO_FILE=/etc/os-release
	diagnose
	says 'its contents are malformed'
}

@test "a plugin, or a file that cannot be read, makes the answer unknown" {
	put "$LIBDIR/libnccl-net.so"
	predict
	exits 3
	json '[.nccl.transport.name, .nccl.gpus[0].tries_gpudirect]' '["unknown","unknown"]'
	conf NCCL_NET_PLUGIN=none
	predict
	json .nccl.transport.name IB
	mkdir -p "$R/root/.nccl.conf"
	diagnose
	alarms nccl.transport:unknown
}

@test "lines that NCCL will not read as intended warn" {
	local case
	for case in 'export NCCL_IB_TC=4|not a shell script' 'NCCL_IB_GID_INDEX="3"|reads a quoted number as 0' 'NCCL_IB_DISABLE=true|write 1' \
		'NCCL_IB_TC =4|a space' 'NCCL_DEBUG=WARN # why|trailing comments' 'NCCL_NET_GDR_LEVEL=sys|upper case' \
		$'NCCL_IB_TC=4\nNCCL_IB_TC=8|line 1 sets it first' $'NCCL_DEBUG=WARN\r|carriage return' \
		$'\xef\xbb\xbfNCCL_IB_TC=4|byte-order mark' 'nccl_ib_tc=4|upper case'; do
		conf "${case%|*}"
		diagnose --nccl-version 2.27.7
		alarms nccl.syntax:warn
		says "${case#*|}"
	done
	conf '# NCCL_IB_DISABLE="1"' '' $'NCCL_IB_TC=4\r' 'NCCL_IB_SL=1 # note' $'NCCL_IB_HCA==mlx5_0,mlx5_1\r' $'NCCL_IB_TC=4\r'
	diagnose --nccl-version 2.30.4
	alarms
}

@test "a mistake that stops NCCL, or takes RDMA from it, is one failure" {
	local line
	put sys/class/net/eth0/mtu 1500
	for line in 'NCCL_IB_HCA="mlx5_0,mlx5_1"' 'NCCL_SOCKET_IFNAME="eth0"' 'NCCL_NET="IB"'; do
		conf "$line"
		diagnose
		alarms nccl.syntax:fail
	done
}

@test "an NCCL_IB_HCA that leaves a GPU without its NIC warns, if the job can see that GPU" {
	conf NCCL_IB_HCA=mlx5_0
	diagnose
	alarms nccl.hca:warn
	says 'GPU1 gets no GPUDirect'
	conf
	environment NCCL_IB_HCA=mlx5_0
	diagnose
	alarms nccl.hca:warn
	verdicts degraded degraded
	environment NCCL_IB_HCA=mlx5_0 CUDA_VISIBLE_DEVICES=0
	diagnose
	alarms
	environment NCCL_IB_HCA=mlx5_0 CUDA_VISIBLE_DEVICES=1
	diagnose
	alarms nccl.hca:warn
	echo 'GPU UUID: GPU-ab12-cd' >>"$R/proc/driver/nvidia/gpus/0001:03:00.0/information"
	environment NCCL_IB_HCA=mlx5_0 CUDA_VISIBLE_DEVICES=GPU-ab12
	diagnose
	alarms nccl.hca:warn
	environment NCCL_IB_HCA=mlx5_1 CUDA_VISIBLE_DEVICES=GPU-ab12
	diagnose
	alarms
	environment NCCL_IB_HCA=mlx5_0,mlx5_l
	diagnose
	alarms nccl.hca:warn
}

@test "the setting that is to blame is named, and no other" {
	conf NCCL_NET=IB NCCL_IB_DISABLE=1
	diagnose
	finding nccl.transport .subjects '["NCCL_IB_DISABLE"]'
	roce 0 192.0.2.1
	roce 1 198.51.100.1
	conf NCCL_NET=Socket NCCL_IB_GID_INDEX=9
	diagnose
	alarms nccl.transport:warn
	conf NCCL_IB_DISABLE=1
	put "$LIBDIR/libnccl-net.so"
	diagnose
	alarms nccl.transport:warn
}

@test "NCCL_CONF_FILE=/dev/null is an empty file" {
	environment NCCL_CONF_FILE=/dev/null
	mkfifo "$R/dev/null"
	diagnose
	alarms
}

@test "an NCCL_IB_HCA that matches too much, a stray port or nothing is reported" {
	nic "$(switch_port 1 2)" 10
	conf NCCL_IB_HCA=mlx5_0,mlx5_1
	predict
	json '[.nccl.ports[].device]' '["mlx5_0","mlx5_1","mlx5_10"]'
	alarms nccl.hca:warn
	conf NCCL_IB_HCA==mlx5_0,mlx5_1
	diagnose
	alarms
	roce 10 169.254.3.4
	put "$(port_dir mlx5_10)/rate" '25 Gb/sec (1X EDR)'
	conf NCCL_IB_HCA=mlx5
	diagnose
	finding nccl.hca .subjects '["mlx5_10/1"]'
	says 'NCCL_IB_HCA==mlx5_0:1,mlx5_1:1'
	conf 'NCCL_IB_HCA=^'
	diagnose
	alarms nccl.hca:fail
}

@test "an NCCL_IB_HCA with only one PCIe half of a port warns" {
	roce 0 192.0.2.1
	roce 1 198.51.100.1
	cp "$R"/sys/class/infiniband/mlx5_{0,1}/sys_image_guid
	conf NCCL_IB_HCA=mlx5_0
	diagnose
	alarms nccl.hca:warn
	says 'the other PCIe half of the same physical port as mlx5_0/1'
}

@test "a GID that is v1, link-local or empty is reported" {
	roce 0 192.0.2.1
	roce 1 198.51.100.1
	diagnose --nccl-version 2.18.5
	alarms nccl.gid:warn
	says 'Set NCCL_IB_GID_INDEX=3'
	conf NCCL_IB_GID_INDEX=1
	diagnose
	says 'index 1 is link-local'
	conf NCCL_IB_GID_INDEX=3
	diagnose
	alarms
	gid mlx5_1 4 'RoCE v2' ::ffff:198.51.100.1 eth1
	put "$(port_dir mlx5_1)/gids/3" ::
	diagnose
	alarms nccl.gid:fail
	finding nccl.gid .subjects '["mlx5_1/1"]'
}

@test "an IPv6-only fabric needs NCCL_IB_ADDR_FAMILY" {
	remove_nic 1
	rm "$R"/sys/bus/pci/devices/0001:*
	roce 0
	gid mlx5_0 3 'RoCE v2' 2001:db8::1 eth0
	diagnose
	says NCCL_IB_ADDR_FAMILY=AF_INET6
	"$GDRCTL" nccl --suggest --sysroot "$R" >"$R/etc/nccl.conf"
	diagnose
	alarms
}

@test "GPUDirect turned off by NCCL_NET_GDR_LEVEL, or missed by an old NCCL, is reported" {
	conf NCCL_NET_GDR_LEVEL=0
	predict
	alarms nccl.gpudirect-off:warn
	json '.nccl.gpus[0] | [.tries_gpudirect, .setting.line]' '["no",1]'
	conf
	nvidia_driver 'x86_64 Kernel Module  535.54'
	predict --nccl-version 2.22.3
	says 'Upgrade to NCCL 2.23'
	predict --nccl-version 2.23.4
	alarms
}

@test "across the CPU NCCL does not try GPUDirect unless told to" {
	rm "$R"/sys/bus/pci/devices/*:03:00.0
	gpu pci0005:00/0005:00:02.0/0005:10:00.0 0
	predict
	json '.nccl.gpus[0] | [.path, .tries_gpudirect]' '["PHB","no"]'
	alarms
	conf NCCL_NET_GDR_LEVEL=PHB
	predict
	json '.nccl.gpus[0].tries_gpudirect' yes
}

@test "NCCL_SOCKET_IFNAME must match an interface" {
	put sys/class/net/eno1/mtu 1500
	conf NCCL_SOCKET_IFNAME=eth0
	diagnose
	alarms nccl.interface:fail
	conf NCCL_SOCKET_IFNAME=eth0,en
	diagnose
	alarms
}

@test "--suggest corrects a file and keeps the site's own settings" {
	conf NCCL_IB_DISABLE=1 NCCL_IB_TC=106 NCCL_IB_TC=0 'NCCL_IB_HCA="mlx5"'
	"$GDRCTL" nccl --suggest --sysroot "$R" >"$R/new"
	mv "$R/new" "$R/etc/nccl.conf"
	predict --strict
	exits 0
	json '[.nccl.settings[] | "\(.name)=\(.value)"]' '["NCCL_IB_TC=106","NCCL_IB_HCA=mlx5"]'
}

@test "--suggest corrects an export, and says why it leaves a line out" {
	put sys/class/net/eno1/mtu 1500
	conf 'export NCCL_IB_TC=106' NCCL_SOCKET_IFNAME=eth9 NCCL_TOPO_FILE=/none.xml NCCL_NET_GDR_LEVEL=LOC
	replay nccl --suggest
	says 'matches no interface'
	says '# NCCL_NET_GDR_LEVEL=LOC'
	conf "$output"
	predict --strict
	exits 0
	json '[.nccl.settings[].name]' '["NCCL_IB_HCA","NCCL_IB_TC"]'
}

@test "--suggest names a port that lacks an address, and one IPv6 port does not set the family" {
	roce 0 192.0.2.1
	roce 1
	replay nccl --suggest
	says 'mlx5_1/1 is left out'
	gid mlx5_1 3 'RoCE v2' 2001:db8::1 eth1
	replay nccl --suggest
	never_says AF_INET6
}

@test "--log reads CRLF and standard input, and refuses a file that is not an NCCL log" {
	run "$GDRCTL" nccl --log - < <(printf 'a:1:1 [0] NCCL INFO %s\r\n' 'Using network IB' 'Channel 00/0 : 1[1] -> 0[0] [send] via NET/IB/0')
	says 'Transport RDMA GPUDirect no'
	says nccl.log-fallback
	run "$GDRCTL" nccl --log "$R/etc/os-release"
	exits 2
}

@test "--pid checks the job: its limits, environment, root and loaded NCCL" {
	mkdir -p "$R/proc/42/root"
	cp -a "$R"/{etc,usr,dev} "$R/proc/42/root"
	rm -r "$R/proc/42/root/dev/infiniband"
	touch "$R/proc/42/root/.dockerenv"
	put proc/42/limits 'Max locked memory  65536  65536  bytes'
	put proc/42/status 'CapEff:	0'
	put proc/42/maps '7f00-7f01 r-xp 0 08:01 1   /venv/lib/libnccl.so.2.19.3 (deleted)'
	printf 'NCCL_IB_TC=8\0NCCL_TOPO_FILE=t.xml\0' >"$R/proc/42/environ"
	ln -s /job "$R/proc/42/cwd"
	put proc/42/root/etc/nccl.conf NCCL_GRAPH_FILE=/g.xml
	predict --pid 42
	json '.nccl | [.version, .settings[0].value]' '["2.19.3","8"]'
	finding memlock.low .severity fail
	says /job/t.xml
	says "/' /proc/42/root/etc/nccl.conf"
	diagnose --pid 43
	exits 2
}

@test "--pid reads a live process's environment" {
	# shellcheck disable=SC2016 # the inner shell expands it
	inside 'NCCL_IB_DISABLE=1 sleep 20 & until grep -q "(sleep) S" /proc/$!/stat; do :; done; gdrctl nccl --pid $! --json; kill $!'
	json '.nccl.transport | [.name, .setting.name]' '["Socket","NCCL_IB_DISABLE"]'
}

@test "--pid checks access to devices with the job's rights, not ours" {
	chmod 0 "$R"/dev/infiniband/uverbs*
	# shellcheck disable=SC2016 # the inner shell expands it
	inside 'setpriv --bounding-set=-all sleep 20 & until grep -q "(sleep) S" /proc/$!/stat; do :; done; gdrctl status --pid $! --json; kill $!'
	json .verdict.rdma needs-configuration
	says 'uverbs0: permission denied'
}

@test "the fix for a list that mixes InfiniBand and RoCE keeps one kind, and clears the finding" {
	roce 1 192.0.2.1
	put etc/nccl.conf NCCL_IB_HCA==mlx5_0,mlx5_1
	diagnose
	finding nccl.hca '.fix | endswith("NCCL_IB_HCA==mlx5_0:1")' true
	put etc/nccl.conf NCCL_IB_HCA==mlx5_0:1
	diagnose
	alarms
}

@test "--suggest keeps unrelated lines byte for byte, and -o keeps a backup" {
	local file=$R/etc/nccl.conf theirs=$BATS_TEST_TMPDIR/theirs
	# shellcheck disable=SC2016 # the dollar sign is text
	printf '# caf\xe9\r\n\nFI_PROVIDER = efa\r\nUCX_TLS=rc\nNCCL_PLUGIN_TOKEN=a$b#c\nNCCL_IB_TC=106\n' >"$theirs"
	{ cat "$theirs" && printf NCCL_IB_DISABLE=1; } >"$file"
	chmod 640 "$file"
	cp -p "$file" "$file.before"
	echo older >"$file.bak"
	"$GDRCTL" nccl --suggest --sysroot "$R" >"$R/printed"
	replay nccl --suggest -o "$file"
	exits 0
	says nccl.conf.2.bak
	cmp "$file" "$R/printed"
	cmp "$file.2.bak" "$file.before"
	tail -n +2 "$file" | head -6 | cmp - "$theirs"
	[ "$(stat -c %a "$file" "$file.2.bak" | xargs) $(<"$file.bak")" = '640 640 older' ]
	predict --strict
	exits 0
	replay nccl --suggest -o "$file"
	says 'needs no change'
	cmp "$file" "$R/printed"
}

@test "--suggest -o corrects the user's own file, and from a snapshot names the lines to copy" {
	conf NCCL_IB_TC=106 FI_LOG_PROV=efa
	put root/.nccl.conf UCX_TLS=rc 'export NCCL_IB_SL=1' NCCL_IB_SL=2
	replay nccl --suggest -o "$R/root/.nccl.conf"
	[ "$(grep -v '^#' "$R/root/.nccl.conf" | xargs)" = 'NCCL_IB_HCA==mlx5_0:1,mlx5_1:1 UCX_TLS=rc NCCL_IB_SL=2' ]
	replay snapshot -o "$R/saved"
	run "$GDRCTL" nccl --suggest --from "$R/saved"
	says 'Copy FI_LOG_PROV from /etc/nccl.conf:2'
	says NCCL_IB_TC=106
	run "$GDRCTL" nccl --suggest --from "$R/saved" -o "$R/etc/nccl.conf"
	exits 2
}

# suggested LINE...: the settings that --suggest makes of those lines.
suggested() {
	conf "$@"
	"$GDRCTL" nccl --suggest --sysroot "$R" 2>/dev/null | grep -v '^#' | xargs -d '\n'
}

@test "--suggest changes only what a finding blames, also in a line that it has just corrected" {
	local chosen=(NCCL_IB_HCA=^mlx5_9 NCCL_NET_GDR_LEVEL=SYS NCCL_DMABUF_ENABLE=0 NCCL_IB_ADDR_FAMILY=AF_INET NCCL_NET=IB)
	[ "$(suggested "${chosen[@]}")" = "${chosen[*]}" ]
	[ "$(suggested NCCL_IB_HCA=mlx5 'export NCCL_IB_DISABLE=1' NCCL_NET=Socket)" = NCCL_IB_HCA=mlx5 ]
	[ "$(suggested "NCCL_IB_HCA='mlx5' # ours" 'export NCCL_IB_SL=1 NCCL_IB_TC=2')" = NCCL_IB_HCA=mlx5 ]
	[ "$(suggested NCCL_IB_HCA=none)" = NCCL_IB_HCA==mlx5_0:1,mlx5_1:1 ]
	[ "$(suggested NCCL_IB_HCA=none NCCL_IB_HCA=mlx5 'export FI_A=1')" = 'NCCL_IB_HCA=mlx5 export FI_A=1' ]
	put etc/gdr/ignore nccl.transport
	[ "$(suggested NCCL_IB_HCA=mlx5 NCCL_IB_DISABLE=1)" = 'NCCL_IB_HCA=mlx5 NCCL_IB_DISABLE=1' ]
}

@test "--suggest keeps a list of ports through an outage" {
	port_state mlx5_0 '1: DOWN' '2: Polling'
	[ "$(suggested NCCL_IB_HCA==mlx5_0:1)" = NCCL_IB_HCA==mlx5_0:1 ]
	[ "$(suggested NCCL_IB_HCA=^mlx5_1)" = NCCL_IB_HCA=^mlx5_1 ]
	conf
	replay nccl --suggest
	says 'mlx5_0/1 is left out: it is not active'
}

@test "--suggest -o corrects any nccl.conf, and a copy is as private as its source" {
	cd "$BATS_TEST_TMPDIR"
	conf NCCL_IB_TC=106 NCCL_IB_HCA=mlx5
	chmod 600 "$R/etc/nccl.conf"
	echo 'export A=1' >old
	replay nccl --suggest -o new
	replay nccl --suggest -o old
	[ "$(stat -c %a new old | xargs) $(<old.bak)" = '600 600 export A=1' ]
	cmp new old
	echo 'export NCCL_IB_SL=1 # why' >.nccl.conf
	replay nccl --suggest -o .nccl.conf
	says '.nccl.conf:1 is corrected'
	[ "$(<.nccl.conf)" = $'# why\nNCCL_IB_SL=1' ]
	put etc/gdr/ignore nccl.transprt
	replay nccl --suggest -o .nccl.conf
	exits 2
}
