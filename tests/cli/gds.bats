#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# `gdrctl gds check` on constructed nodes.

# shellcheck disable=SC2154 # bats sets stderr
load storage

rocky() {
	needs_corpus
	rm -rf "$BATS_TEST_TMPDIR/rocky-storage"
	tar -xf "$CORPUS/constructed/rocky-storage.tar.xz" -C "$BATS_TEST_TMPDIR"
	R=$BATS_TEST_TMPDIR/rocky-storage
}

@test "a healthy mount is direct, with its drive, GPU and path" {
	routed /data/sub/../file nvidia-fs
	exits 0
	json .verdict.gds ready
	json '.mounts[0].drives[0] | [.name, .pci, .gpu, .path, .bridges, .acs_redirect, .iommu]' \
		'["nvme0n1","0000:05:00.0","0000:03:00.0","PIX",["0000:02:02.0","0000:02:00.0"],false,"none"]'
	replay gds check
	says 'NVMe yes no NVMe-oF no no'
	says 'Lustre no -'
	says 'GDS: ready, 1 of 1 mount with a direct route'
}

@test "a path follows links, and a mount hides what it covers" {
	link data/deep home/user
	routed /home/user/x nvidia-fs
	mounted '/data/a\040b' tmpfs 0:50 tmpfs rw 21
	routed '/data/a b/x' cpu gds.filesystem:fail
	mounted /data xfs 259:0 /dev/nvme0n1 rw 21
	routed '/data/a b/x' nvidia-fs
	routed /database cpu gds.block-device:fail gds.ext4-journal:warn
	replay gds check data
	exits 2
}

@test "rocky-storage is direct, and removing any one requirement gives one finding" {
	rocky && routed /scratch nvidia-fs
	exits 0
	sed -i s/,data=ordered// "$R/proc/self/mountinfo"
	routed /scratch cpu gds.ext4-journal:warn
	sed -i '/scratch/s/$/,data=writeback/' "$R/proc/self/mountinfo"
	routed /scratch cpu gds.ext4-journal:fail
	exits 1
	rocky && drop_symbol nvfs_dma_ops && : >"$R/proc/driver/nvidia-fs/modules"
	routed /scratch cpu gds.stale-initramfs:fail
	says 'dracut --force --kver 4.18.0-553'
	stock_nvme
	routed /scratch cpu gds.stock-driver:fail
	says 'dnf install kmod-mlnx-nvme'
	rocky && without_nvidia_fs
	routed /scratch cpu gds.nvidia-fs-missing:fail
	says 'dnf install nvidia-fs'
	put usr/src/nvidia-fs-2.26.6/dkms.conf
	routed /scratch cpu gds.nvidia-fs-missing:fail
	says 'dkms autoinstall -k 4.18.0-553'
	nvidia_driver 'x86_64 Kernel Module  570.172.08'
	routed /scratch cpu gds.proprietary-driver:fail
	rocky && put sys/kernel/iommu_groups/7/type DMA-FQ
	link sys/kernel/iommu_groups/7 "$(pci_dir 0000:15:00.0)/iommu_group"
	routed /scratch nvidia-fs gds.iommu:warn
	says 'grubby --update-kernel=ALL --args=iommu=pt'
	rocky && rm "$R/$LIBDIR"/libcufile*
	routed /scratch nvidia-fs gds.library-missing:warn
}

@test "the corpus's cufile.json and nvidia-fs files are read" {
	needs_corpus
	local file
	cp "$CORPUS/gds/cufile-compat-off.json" "$R/etc/cufile.json"
	routed /data nvidia-fs
	json '[.findings[].id]' '["gds.no-fallback"]'
	json '.cufile.settings | [."properties.allow_compat_mode", ."logging.dir"]' '["false",null]'
	routed / none gds.block-device:fail gds.ext4-journal:fail
	for file in 2.17.5:false 2.25.7:false 2.20.5-iostats:true; do
		cp "$CORPUS/gds/nvidia-fs-stats-${file%:*}.txt" "$R/proc/driver/nvidia-fs/stats"
		routed /data nvidia-fs
		json .nvidia_fs.counting "${file#*:}"
	done
	p2pdma_node
	cp "$CORPUS/gds/cufile-p2pdma.json" "$R/etc/cufile.json"
	routed /data p2pdma
	json .findings '[]'
}

@test "a node that does not use GDS gets no alarm, from status or from check" {
	without_nvidia_fs
	stock_nvme
	diagnose --strict
	exits 0
	never_says gds.
	replay gds check --json --strict
	exits 0
	alarms
	finding gds.not-in-use .severity info
	sed -i /data/d "$R/proc/self/mountinfo"
	replay gds check --json
	finding gds.no-storage .severity info
	json .verdict.gds unsupported
}

@test "without a path, a slow mount beside a direct one is only information" {
	mounted /home nfs4 0:51 server:/home rw,proto=tcp
	replay gds check --json
	json '[.mounts[].route]' '["nvidia-fs","cpu"]'
	alarms
	finding gds.nfs-tcp .subjects '["/home"]'
}

@test "nvidia-fs that is not loaded, cannot load, or has missed a hook is reported" {
	: >"$R/proc/driver/nvidia-fs/modules"
	routed /data cpu gds.hook-not-found:fail
	rm "$R/proc/driver/nvidia-fs/modules"
	routed /data unknown gds.hook-not-found:unknown
	exits 3
	unload nvidia_fs
	routed /data cpu gds.nvidia-fs-not-loaded:fail
	says 'modprobe nvidia_fs'
	put etc/modprobe.d/off.conf 'install nvidia-fs /bin/false'
	routed /data cpu gds.nvidia-fs-not-loaded:fail
	says /etc/modprobe.d/off.conf
	rm "$R/etc/modprobe.d/off.conf"
	put dev/kmsg '4,1,1,-;nvidia_fs: Unknown symbol nvidia_p2p_get_pages (err -2)' '3,2,2,-;nvidia-fs:cannot map'
	routed /data cpu gds.nvidia-fs-not-loaded:fail
	says 'Unknown symbol nvidia_p2p_get_pages'
	finding gds.kernel-log .evidence '["nvidia-fs:cannot map"]'
	nvidia_driver 'x86_64 Kernel Module  570.172.08'
	routed /data cpu gds.proprietary-driver:fail
}

@test "nvme-rdma's hook is not taken for nvme's" {
	stock_nvme
	hook nvme_rdma nvme_rdma_v1
	routed /data cpu gds.stock-driver:fail
	says 'update-initramfs -u'
	put sys/devices/virtual/nvme-fabrics/ctl/nvme5/transport rdma
	block virtual/nvme-fabrics/ctl/nvme5/nvme5n1 259:5
	mounted /remote xfs 259:5 /dev/nvme5n1 rw
	routed /remote nvidia-fs
	put sys/devices/virtual/nvme-fabrics/ctl/nvme5/transport tcp
	routed /remote cpu gds.block-device:fail
	says 'NVMe over tcp'
}

@test "partitions and RAID 0 pass; other levels, LVM and a loop do not" {
	drive "$(switch_port 1 2)" 1
	block "$(switch_port 1 2)/nvme/nvme1/nvme1n1/nvme1n1p1" 259:9
	put sys/class/block/nvme1n1p1/partition 1
	stack md0 9:0 md/level raid0 nvme0n1 nvme1n1p1
	mounted /md xfs 9:0 /dev/md0 rw
	routed /md nvidia-fs
	json '[.mounts[0].drives[].gpu]' '["0000:03:00.0","0001:03:00.0"]'
	stack dm-0 253:0 dm/uuid LVM-abc md0
	mounted /lv xfs 253:0 /dev/mapper/vg-lv rw
	routed /lv cpu gds.block-device:fail
	json '[.mounts[0].layers[].name]' '["dm-0","md0","nvme0n1","nvme1n1p1","nvme1n1"]'
	stack md0 9:0 md/level raid5 dm-0
	routed /md cpu gds.block-device:fail
	says raid5
}

@test "what cannot be read is unknown" {
	rm "$R/sys/dev/block/259:0"
	routed /data unknown gds.block-device:unknown
	echo rubbish >>"$R/proc/self/mountinfo"
	routed /data null gds.mounts-unread:unknown
	exits 3
}

@test "ACS redirect on the drive's path warns, and unreadable ACS is unknown" {
	set_acs 0000:02:02.0 0x1d
	routed /data nvidia-fs gds.acs-redirect:warn
	says 'setpci -s 0000:02:02.0'
	truncate -s 64 "$R/sys/bus/pci/devices/0000:02:02.0/config"
	routed /data nvidia-fs gds.acs-redirect:unknown
}

@test "P2PDMA needs no nvidia-fs, and each of its own requirements is checked" {
	p2pdma_node
	routed /data p2pdma
	put sys/module/nvme_core/parameters/multipath Y
	routed /data cpu gds.p2pdma-multipath:fail
	put sys/module/nvme_core/parameters/multipath N
	stack md0 9:0 md/level raid0 nvme0n1
	mounted /md xfs 9:0 /dev/md0 rw
	routed /md cpu gds.p2pdma-raid:fail
	put proc/driver/nvidia/params 'RegistryDwords: "Other=2;RMForceStaticBar1=1"'
	routed /data cpu gds.p2pdma-parameters:fail
	says 'Other=2;RMForceStaticBar1=1;RmForceDisableIomapWC=1;'
	put proc/driver/nvidia/params 'RegistryDwords: "RMForceStaticBar1=1;RmForceDisableIomapWC=1"'
	nvidia_driver 'Open Kernel Module for x86_64  550.54.15'
	routed /data cpu gds.p2pdma-too-old:fail
	nvidia_driver 'Open Kernel Module for x86_64  565.57.01'
	drop_symbol pci_p2pdma
	routed /data cpu gds.p2pdma-kernel:fail
	json '.mounts[0].drives[0].p2pdma' not-built
}

@test "a multipath namespace is followed to each controller" {
	local subsystem=virtual/nvme-subsystem/nvme-subsys7
	drive "$(switch_port 1 2)" 1
	block $subsystem/nvme7n1 259:7
	link "sys/devices/$(switch_port 0 2)/nvme/nvme0" sys/devices/$subsystem/nvme0
	link "sys/devices/$(switch_port 1 2)/nvme/nvme1" sys/devices/$subsystem/nvme1
	mounted /two xfs 259:7 /dev/nvme7n1 rw
	routed /two nvidia-fs
	json '[.mounts[0].drives[].pci]' '["0000:05:00.0","0001:05:00.0"]'
	p2pdma_node
	routed /two cpu gds.p2pdma-multipath:fail
}

@test "--pid checks that job's mounts and environment" {
	cp -r "$R/proc/self" "$R/proc/42"
	echo '30 21 0:60 / /data/job rw - overlay overlay rw' >>"$R/proc/42/mountinfo"
	printf 'CUFILE_ALLOW_COMPAT_MODE=false\0' >"$R/proc/42/environ"
	replay gds check /data/job --pid 42 --json
	json '.mounts[0] | [.type, .route]' '["overlay","none"]'
}

@test "across root ports P2PDMA is undecided without the kernel's answer" {
	p2pdma_node
	drive pci0000:00/0000:00:07.0/0000:30:00.0 3
	mounted /far xfs 259:3 /dev/nvme3n1 rw
	routed /far unknown gds.p2pdma-refused:unknown
}

@test "which cufile.json keys enable P2PDMA depends on libcufile's version" {
	p2pdma_node
	settings '"block": { "nvme": { "use_pci_p2pdma": true } }'
	routed /data cpu gds.nvidia-fs-missing:fail gds.p2pdma-keys:warn gds.stock-driver:fail
	settings
	routed /data cpu gds.nvidia-fs-missing:fail gds.stock-driver:fail
	finding gds.p2pdma-unused .severity info
	environment CUFILE_USE_PCIP2PDMA=true
	routed /data p2pdma
	put "$LIBDIR/libcufile.so.1.16.1"
	ln -sf libcufile.so.1.16.1 "$R/$LIBDIR/libcufile.so.0"
	routed /data cpu gds.p2pdma-keys:fail
	settings '"block": { "nvme": { "use_pci_p2pdma": true } }'
	routed /data p2pdma
}

@test "nvidia-fs is used where P2PDMA is enabled but cannot work" {
	settings '"properties": { "use_pci_p2pdma": true }'
	routed /data nvidia-fs
	finding gds.p2pdma-kernel .severity info
	replay gds check /data
	says 'built without CONFIG_PCI_P2PDMA'
}

@test "settings that block the direct routes, are wrong, or cost speed are reported" {
	settings '"properties": { "force_compat_mode": true }'
	routed /data cpu gds.compat-forced:fail
	environment CUFILE_FORCE_COMPAT_MODE=false
	routed /data nvidia-fs
	settings '"denylist": { "devices": ["/dev/nvme0n1"] }'
	routed /data cpu gds.denylist:fail
	settings '"properties": { "alow_compat_mode": false, "max_direct_io_size_kb": 1024,
		"rdma_load_balancing_policy": "FirstFit", "per_buffer_cache_size_kb": 16384 }'
	routed /data nvidia-fs gds.config-mistake:warn
	finding gds.config-unknown-key .subjects '["properties.alow_compat_mode"]'
	finding gds.config-tuning '.subjects | length' 2
	put ./job.json '{' '"a": 1,' '}'
	environment CUFILE_ENV_PATH_JSON=/job.json
	routed /data none gds.config-rejected:fail
	says '/job.json, line 3: there is an extra comma'
	settings
	environment CUFILE_ENV_PATH_JSON=/gone.json
	routed /data nvidia-fs gds.config-mistake:warn
}

@test "cufile.json is accepted and rejected as by Debian's libcufile" {
	local library text verdict
	library=$(echo "$CACHE"/cufile-debian/usr/lib/*/libcufile.so.1*)
	[ -e "$library" ] || skip "no libcufile in $CACHE"
	unshare -rn true 2>/dev/null || skip "cannot make a network namespace"
	while IFS= read -r text; do
		[[ $text != +* ]] || text="{\"properties\":{${text#+}}}"
		printf %b "$text" >"$R/etc/cufile.json"
		verdict=$(CUFILE_ENV_PATH_JSON=$R/etc/cufile.json CUFILE_LOGFILE_PATH=$R/log \
			timeout 20 unshare -rn "$BUILD/tests/cufile-config" "$library" 2>/dev/null | tail -n 1)
		replay gds check /data --json
		json "if any(.findings[]; .id == \"gds.config-rejected\") then \"rejected\" else \"accepted\" end" "$verdict" ||
			mismatch "on $text"
	done <<-'EOF'

		{}
		[]
		{} trailing
		\xef\xbb\xbf{}
		\xff\xfe{\0}\0
		{\r\n// note\r\n"a": "http://x" /* b */\r\n}\r\n
		{"a":1,}
		{"a":[1,]}
		{"a":1 "b":2}
		{"a":1,"a":2}
		{"a":007}
		{"a":True}
		{"a":"caf\xe9\tx"}
		# note\n{}
		{"a":[ // none\n ]}
		{"a" /* x */ :1}
		{"a":1 /* open
		{"logging":{"dir":"/no/such/directory"}}
		{"denylist":{"mounts":"/x"}}
		+"allow_compat_mode":"true"
		+"allow_compat_mode":1
		+"allow_compat_mode":null
		+"max_direct_io_size_kb":100
		+"max_direct_io_size_kb":32768
		+"max_direct_io_size_kb":-64
		+"max_direct_io_size_kb":1024.0
		+"max_device_cache_size_kb":131073
		+"per_buffer_cache_size_kb":100
		+"per_buffer_cache_size_kb":192
		+"io_batchsize":257
		+"io_priority":"urgent"
		+"rdma_peer_type":"peermem"
		+"rdma_peer_type":"dmabuf"
		+"rdma_dynamic_routing_order":["P2P","other"]
	EOF
}

@test "network filesystems need RDMA and their own hooks" {
	mounted /nfs nfs4 0:51 server:/x rw,proto=rdma,port=20049
	mounted /lustre lustre 0:52 10.0.0.1@o2ib:/fs rw
	mounted /far lustre 0:53 10.0.0.1@tcp:/fs rw
	routed /nfs cpu gds.stock-driver:fail
	says mlnx-nfsrdma
	hook rpcrdma rpcrdma
	hook lnet lustre_v1
	routed /nfs nvidia-fs
	routed /lustre nvidia-fs
	routed /far unknown gds.no-rdma:unknown
	json '[.support[] | select(.nvidia_fs == "yes").storage]' '["NVMe","Lustre","NFS"]'
	port_state mlx5_0 '1: DOWN' '2: Polling'
	port_state mlx5_1 '1: DOWN' '2: Polling'
	routed /lustre cpu gds.no-rdma:fail
}

@test "Weka needs this node's addresses, a registration method, and its device files" {
	mounted /weka wekafs 0:54 default rw
	echo 'wekafsio: 1' >>"$R/proc/driver/nvidia-fs/modules"
	roce 0 10.0.0.5
	routed /weka cpu gds.rdma-addresses:fail
	settings '"properties": { "rdma_dev_addr_list": ["10.0.0.5", "10.0.0.6"] }'
	routed /weka nvidia-fs gds.rdma-addresses:warn
	says 'match no RDMA port on this node: 10.0.0.6"'
	settings '"fs": { "weka": { "rdma_dev_addr_list": ["10.0.0.5"] } }'
	routed /weka nvidia-fs
	unload nvidia_peermem
	routed /weka cpu gds.rdma-peer-type:fail
	settings '"properties": { "rdma_dev_addr_list": ["10.0.0.5"], "rdma_peer_type": "dmabuf" }'
	routed /weka nvidia-fs
	rm "$R/dev/infiniband/rdma_cm"
	routed /weka cpu gds.not-given:fail
}

@test "a container needs the device, udev and a GPU" {
	put run/.containerenv
	rm "$R/dev/nvidia-fs0"
	routed /data cpu gds.not-given:fail
	finding gds.not-given '[.scope, .subjects]' '["process",["/run/udev","/dev/nvidia-fs0"]]'
	put dev/nvidia-fs0
	put run/udev/data/b259:0
	routed /data nvidia-fs
	rm "$R"/dev/nvidia[01]
	routed /data none gds.not-given:fail
	says '--gpus all'
}

@test "a GPU without its driver is not used, and a node without GPUs is unsupported" {
	bind_driver 0000:03:00.0 nouveau
	routed /data nvidia-fs
	json '.mounts[0].drives[0].gpu' 0001:03:00.0
	bind_driver 0001:03:00.0 nouveau
	routed /data none gds.gpu-driver:fail
	rm "$R"/sys/bus/pci/devices/000?:03:00.0
	routed /data none
	finding gds.no-gpu .severity info
	json .verdict.gds unsupported
}

@test "a block device selects its mount, and a path under no other mount selects /" {
	routed /dev/nvme0n1 nvidia-fs
	[ -z "$stderr" ]
	replay gds check /dta
	says '/ is checked'
}

@test "a warning is a failure where cuFile may not fall back, and a misplaced key is corrected" {
	mounted /e ext4 259:0 /dev/nvme0n1 rw
	settings '"use_pci_p2pdma": true, "properties": { "allow_compat_mode": false }'
	routed /e none gds.ext4-journal:fail
	exits 1
	says 'the correct key is properties.use_pci_p2pdma'
}

@test "a snapshot gives the same answer" {
	stack md0 9:0 md/level raid0 nvme0n1
	mounted /md ext4 9:0 /dev/md0 rw,data=journal
	settings '"denylist": { "mounts": ["/md"] }'
	"$GDRCTL" snapshot --sysroot "$R" -o "$R/saved"
	routed /md cpu gds.denylist:fail gds.ext4-journal:fail
	"$GDRCTL" gds check /md --json --from "$R/saved" | diff - <(echo "$output")
}

@test "a patched rpcrdma that is not loaded is not blamed on a stale initramfs" {
	mounted /nfs nfs4 0:51 server:/x rw,proto=tcp
	echo 'alias symbol:rpcrdma_register_nvfs_dma_ops rpcrdma' >>"$R/lib/modules/$RELEASE/modules.symbols"
	routed /nfs cpu gds.nfs-tcp:fail
}

@test "P2PDMA is undecided for remote storage, and for a libcufile of unknown version" {
	p2pdma_node
	put sys/devices/virtual/nvme-fabrics/ctl/nvme5/transport rdma
	block virtual/nvme-fabrics/ctl/nvme5/nvme5n1 259:5
	mounted /remote xfs 259:5 /dev/nvme5n1 rw
	routed /remote unknown gds.p2pdma-refused:unknown
	mounted /lustre lustre 0:52 10.0.0.1@o2ib:/fs rw
	settings '"properties": { "use_pci_p2pdma": true }, "fs": { "lustre": { "use_pci_p2pdma": true } }'
	routed /lustre unknown gds.p2pdma-keys:unknown
	mv "$R/$LIBDIR"/libcufile.so.{1.15.0,0}
	routed /data unknown gds.p2pdma-keys:unknown
}

@test "control characters in a mount's name are escaped" {
	mounted '/x\033[2J' xfs 259:0 /dev/other rw
	replay gds check
	says '/x\x1b[2J'
	never_says $'\e'
}

# declarations_match FOLDER: checks our declarations against the cufile.h in FOLDER.
declarations_match() {
	[ -e "$1/cufile.h" ] || skip "no cufile.h in $1; tests/oracle/fetch-cufile gets it"
	# Of cuda.h, cufile.h needs two types.
	put include/cuda.h 'typedef enum { CUDA_SUCCESS } CUresult;' 'typedef struct CUstream_st *CUstream;' '#include <stdint.h>'
	cc -fsyntax-only -isystem "$1" -isystem "$R/include" -I "$TOP/ctl" "$TOP/tests/abi/cufile.c"
}

@test "our cuFile declarations match Debian's cufile.h" {
	declarations_match "$CACHE/cufile-debian/usr/include"
}

@test "our cuFile declarations match cufile.h 1.16" {
	declarations_match "$CACHE"/cufile-1.16/targets/*/include
}

@test "an rpcrdma that is not loaded is not called running" {
	mounted /nfs nfs4 0:51 server:/x rw,proto=tcp
	replay gds check /nfs
	says 'the installed rpcrdma driver is not patched for nvidia-fs'
	rm "$R/lib/modules/$RELEASE/modules.symbols"
	routed /nfs cpu gds.nfs-tcp:fail gds.stock-driver:unknown
}
