#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# EFA, Slingshot, AMD, Intel and Broadcom, each judged on its own terms.

load node
load ../fixtures/providers
load ../fixtures/libraries

OFI=opt/amazon/ofi-nccl/lib

no_advice_of_nvidia() {
	json '[.findings[] | tostring | select(test("nvidia|cuda|ofed"; "i"))]' '[]'
}

methods() {
	json '[.gpus[] | "\(.peermem.usable) \(.dmabuf.usable)"] | unique | join(", ")' "$1"
}

@test "EFA takes GPU memory without a peer-memory API, as its file p2p says" {
	efa_nics 'NVIDIA peermem'
	nvidia_driver 'x86_64 Kernel Module  535.54'
	rm "$R/$LIBDIR/librdmacm.so.1"
	diagnose
	alarms
	methods 'yes no'
	replay status
	says 'active EFA'
	replay peermem why
	exits 0
	says 'does not use nvidia-peermem'
	never_says DOCA
	put "$(pci_dir 0000:04:00.0)/p2p"
	rm "$R/$(pci_dir 0001:04:00.0)/p2p"
	diagnose
	alarms gpu.no-registration:fail
	says efa_nv_peermem
	never_says OFED
}

@test "on EFA, NCCL needs aws-ofi-nccl, and the fix says where that is" {
	efa_nics NVIDIA
	diagnose
	alarms
	library libnccl.so.2 libnccl.so.2.27.7
	diagnose
	alarms nccl.plugin:warn
	says 'Install aws-ofi-nccl'
	put $OFI/libnccl-net-ofi.so
	ask nccl 'NCCL_NET=AWS Libfabric'
	alarms nccl.plugin:fail
	says "export NCCL_NET_PLUGIN=/$OFI/libnccl-net-ofi.so"
	put $OFI/libnccl-net.so
	ask nccl LD_LIBRARY_PATH=/usr/local/lib
	says "export LD_LIBRARY_PATH=/$OFI:/usr/local/lib"
	ask nccl LD_LIBRARY_PATH=/$OFI
	exits 3
	says 'needs libfabric, which gdrctl did not find'
	libfabric 30
	ask nccl LD_LIBRARY_PATH=/$OFI NCCL_IB_DISABLE=1
	exits 0
	alarms
	replay nccl --json
	json '.nccl | [.transport.name, .ports[0].device, .gpus[1].nic, .gpus[1].reason]' '["Libfabric","rdmap0","rdmap1","through dma-buf"]'
	ask nccl LD_LIBRARY_PATH=/$OFI NCCL_NET=IB
	alarms nccl.plugin:fail
	ask nccl LD_LIBRARY_PATH=/$OFI NCCL_NET=bogus
	alarms nccl.plugin:fail
	ask nccl LD_LIBRARY_PATH=/$OFI FI_EFA_USE_DEVICE_RDMA=0
	alarms nccl.plugin:warn
	put opt/conda/lib/libfabric.so.1 'fi_getinfo libefa'
	ask nccl LD_LIBRARY_PATH=/$OFI CONDA_PREFIX=/opt/conda NCCL_NET=libfabric
	alarms
	ask nccl LD_LIBRARY_PATH=/$OFI FI_PROVIDER=tcp
	alarms nccl.plugin:warn
	says 'export FI_PROVIDER=efa'
	rm "$R/$LIBDIR/libcudart.so"
	settings LD_LIBRARY_PATH=/$OFI FI_PROVIDER=efa
	diagnose
	alarms nccl.plugin:warn
	says libcudart.so
}

@test "on EFA with only dma-buf, libfabric before 2.5 serves NCCL and no other program" {
	efa_nics
	libfabric 30
	put $OFI/libnccl-net.so
	ask nccl LD_LIBRARY_PATH=/$OFI
	alarms
	ask libfabric
	alarms libfabric.gpu-memory:fail
	says 'Upgrade to libfabric 2.5'
	says efa_nv_peermem
	libfabric 20
	ask nccl LD_LIBRARY_PATH=/$OFI
	says 'refuse libfabric 1.17'
	libfabric 31
	nixl
	ask nixl
	alarms
	json '.libraries[0] | [.transport, .gpudirect]' '["efa","yes"]'
	ask nixl UCX_TLS=tcp
	alarms nixl.transport:warn
	rm "$R/$SITE"/.nixl*/plugins/*LIBFABRIC.so
	ask nixl
	alarms nixl.transport:warn
	ask nvshmem
	says 'export NVSHMEM_REMOTE_TRANSPORT=libfabric'
	says 'export NVSHMEM_LIBFABRIC_PROVIDER=efa'
	ask nvshmem NVSHMEM_REMOTE_TRANSPORT=libfabric
	says 'export NVSHMEM_LIBFABRIC_PROVIDER=efa'
	wheel deep_ep-1.2.1 deep_ep_cpp.so
	ask nvshmem NVSHMEM_REMOTE_TRANSPORT=libfabric NVSHMEM_LIBFABRIC_PROVIDER=efa
	alarms
	ask nvshmem NVSHMEM_REMOTE_TRANSPORT=libfabric NVSHMEM_LIBFABRIC_PROVIDER=efa NVSHMEM_IB_ENABLE_IBGDA=1
	alarms nvshmem.ibgda:fail
}

@test "the NVSHMEM that PyTorch maps is not in use until it loads a transport" {
	efa_nics NVIDIA
	nvshmem 3.5.19
	running "$LIBDIR"/{libtorch_nvshmem.so,libnvshmem_host.so.3.5.19}
	diagnose --pid 4242
	alarms
	running "$LIBDIR"/{libtorch_nvshmem.so,libnvshmem_host.so.3.5.19,nvshmem_transport_ibrc.so.3}
	diagnose --pid 4242
	alarms nvshmem.transport:fail
}

@test "a desktop Arc, or a function of the CPU's graphics, leaves a healthy node ready" {
	pci pci0000:00/0000:00:02.1 0x8086 0x7d55 0x030000 i915
	pci "$(switch_port 0 2)" 0x8086 0xe20b 0x030000 xe
	diagnose
	alarms
	verdicts ready ready
	json '.gpus | length' 3
}

@test "Slingshot's NICs are RDMA NICs that need no verbs" {
	slingshot_nics
	memlock 65536 65536
	diagnose
	alarms
	verdicts ready ready
	json '[.gpus[].nearest_nic.device]' '["cxi0","cxi1"]'
	run "$GDRCTL" status --from <("$GDRCTL" snapshot --sysroot "$R")
	says 'cxi0/1 0000:04:00.0 rail active Slingshot 200 Gb/s hsn0'
	ask libfabric
	json '.libraries[0].transport' cxi
	says single_node_vni
	ask libfabric SLINGSHOT_VNIS=1025,1026
	never_says single_node_vni
	libfabric 32
	put "$LIBDIR/libnccl-net.so" aws-ofi-nccl
	ask nccl FI_MR_CACHE_MONITOR=memhooks
	alarms nccl.plugin:warn
	live test --json
	exits 3
	says 'cannot load libfabric: '
	rm "$R"/dev/cxi?
	put "$(pci_dir 0001:04:00.0)/net/hsn1/operstate" down
	diagnose
	says cxi_user
	says port.down
	never_says 'rxe add'
}

@test "AMD gets no advice that is NVIDIA's, whatever is wrong" {
	amd_gpus
	diagnose
	alarms
	no_advice_of_nvidia
	for name in rccl ucx nixl mooncake libfabric; do
		ask $name
		no_advice_of_nvidia
	done
	drop_symbol pci_p2pdma
	diagnose
	alarms gpu.no-registration:fail
	no_advice_of_nvidia
	put ./.dockerenv
	rm "$R/dev/kfd"
	diagnose
	says '--device /dev/kfd'
	no_advice_of_nvidia
}

@test "why gives an AMD node ROCm's way to dma-buf" {
	amd_gpus
	echo 'E0102 03:04:05.000006 77 rdma_context.cpp:200] Failed to register memory 0x7f00: Bad address [14]' >"$R/log"
	replay why "$R/log"
	says MOONCAKE_DISABLE_HIP_DMABUF
	never_says NVIDIA
}

@test "amdkfd is found in each of the three places" {
	amd_gpus
	for folder in kernel/mm/ kernel/ ''; do
		put "sys/${folder}memory_peers/amdkfd/version" 1.0
		diagnose
		methods 'yes yes'
		ask rccl
		json '.libraries[0].gpus[0] | [.method, .works]' '["peermem","yes"]'
		rm -r "$R/sys/${folder}memory_peers"
	done
}

@test "a NIC that pins a dma-buf loses GPUDirect with the kernel's own amdgpu before 6.15" {
	amd_gpus
	broadcom_nics
	diagnose
	methods 'no yes'
	rm "$R/sys/module/amdgpu/version"
	diagnose
	alarms gpu.no-registration:fail
	says 'bnxt_re pins a dma-buf'
	put proc/sys/kernel/osrelease 6.15.0
	diagnose
	methods 'no yes'
	put proc/sys/kernel/osrelease 5.14.0-611.el9_7.x86_64
	diagnose
	methods 'no unknown'
}

@test "RCCL leaves dma-buf off before 2.28, reads rccl.conf, and wants the kernel's configuration" {
	amd_gpus
	diagnose
	json '.libraries[0] | [.name, .version, .gpudirect]' '["rccl","2.22.3","no"]'
	ask rccl
	alarms rccl.gpu-memory:warn
	says 'export NCCL_DMABUF_ENABLE=1'
	put etc/nccl.conf NCCL_DMABUF_ENABLE=1
	ask rccl
	says 'does not read /etc/nccl.conf'
	alarms rccl.gpu-memory:warn
	mv "$R"/etc/{n,r}ccl.conf
	ask rccl
	alarms
	rm "$R/boot/config-$RELEASE"
	diagnose
	alarms rccl.gpu-memory:warn
	says "/boot/config-$RELEASE"
	rm "$R/etc/rccl.conf"
	wheel torch-2.12.0
	put "$SITE/torch/lib/librccl.so" 'RCCL version : 2.30.4'
	ask rccl
	alarms
	json '.libraries[0].gpus[0].method' dma-buf
}

@test "RCCL's settings are judged as NCCL's, and one that both read is one finding" {
	amd_gpus
	put sys/kernel/mm/memory_peers/amdkfd/version 1.0
	ask rccl NCCL_IB_HCA=mlx5_9
	alarms rccl.devices:fail
	diagnose
	alarms nccl.hca:fail
	ask rccl NCCL_IB_DISABLE=1
	alarms rccl.transport:warn
	put etc/rccl.conf 'export NCCL_IB_TC=106'
	ask rccl
	alarms rccl.setting:warn
	rm "$R/etc/rccl.conf"
	put "$LIBDIR/libibverbs/libefa-rdmav34.so"
	provider efa 0
	provider efa 1
	ask rccl
	finding rccl.plugin .severity warn
	mv "$R"/opt/rocm/lib/librccl.so.1.0.{60400,70200}
	ln -sf librccl.so.1.0.70200 "$R/opt/rocm/lib/librccl.so.1"
	put "$LIBDIR/libnccl-net.so" aws-ofi-nccl
	libfabric 32
	ask rccl
	json '.libraries[0].transport' Libfabric
}

@test "UCX uses dma-buf for ROCm only if it is switched on" {
	amd_gpus
	ucx 1.20.0
	ask ucx
	alarms ucx.gpu-memory:fail
	says 'export UCX_ROCM_COPY_DMABUF=yes'
	ask ucx UCX_ROCM_COPY_DMABUF=yes
	alarms
}

@test "Broadcom's driver needs Broadcom's provider, and takes peer memory through ib_peer_mem" {
	broadcom_nics
	diagnose
	alarms
	methods 'unknown yes'
	sed -i 's/\[ib_uverbs\]/[ib_peer_mem]/' "$R/proc/kallsyms"
	link sys/module/bnxt_re sys/module/ib_peer_mem/holders/bnxt_re
	diagnose
	methods 'yes yes'
	put sys/class/infiniband_verbs/uverbs0/abi_version 6
	diagnose
	alarms verbs.provider-abi:warn
	rm "$R/$LIBDIR/libibverbs/libbnxt_re-rdmav34.so"
	put sys/class/infiniband_verbs/uverbs1/abi_version 6
	diagnose
	alarms verbs.provider-abi:fail
	never_says ibverbs-providers
	put usr/local/lib/libbnxt_re-rdmav34.so
	settings LD_LIBRARY_PATH=/usr/local/lib
	diagnose
	alarms
}

@test "Intel's GPUs are seen, but not the graphics of its CPUs" {
	intel_gpus
	pci pci0000:00/0000:00:02.0 0x8086 0x7d55 0x030000 i915
	pci pci0000:00/0000:00:0b.0 0x8086 0x7d1d 0x120000 intel_vpu
	ucx 1.20.0
	diagnose
	alarms
	no_advice_of_nvidia
	json '[.gpus[].vendor]' '["Intel","Intel"]'
	methods 'no yes'
	settings UCX_TLS=rc,ze_copy
	diagnose
	alarms ucx.gpu-memory:warn
	says 'Upgrade to UCX 1.21'
	ucx 1.21.0
	diagnose
	alarms
	bind_driver 0000:03:00.0 i915
	diagnose
	alarms gpu.no-registration:unknown
}
