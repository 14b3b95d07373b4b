// SPDX-License-Identifier: GPL-2.0
#include "model/log/kernel.h"

#include "model/gpu/maker.h"

const struct log_signature kernel_signatures[] = {
	[LOG_IOMMU_FAULT] = {
		.patterns = { "IO_PAGE_FAULT", "DMAR: [DMA", "F_TRANSLATION" },
		.key = "log_iommu_fault",
	},
	[LOG_PEERMEM_CRC] = {
		.patterns = { "disagrees about version of symbol ib_register_peer" },
		.key = "log_peermem_crc",
	},
	[LOG_UNSIGNED] = {
		.patterns = { "unsigned module is rejected", "unsigned module loading is restricted", "module with unavailable key" },
		.key = "log_unsigned",
	},
	[LOG_NVFS_REFUSED] = {
		.patterns = { "nvidia_fs: Unknown symbol", "nvidia_fs: disagrees", "nvidia_fs: module using GPL-only" },
		.key = "log_nvfs_refused",
	},
	[LOG_NVFS] = {
		.patterns = { "nvidia-fs:" },
		.key = "log_nvfs",
	},
	{
		.patterns = { "detected invalid context" },
		.cause = "nvidia-peermem was called with an unknown memory region",
		.key = "log_peermem_context",
		.finding = "peermem.kernel-log",
	},
	{
		.patterns = { " in libnccl.so" },
		.cause = "a process crashed inside NCCL",
		.key = "log_nccl_crash",
		.finding = "peermem.kernel-log",
	},
	{
		.patterns = { "Detected insufficient power on the PCIe slot" },
		.cause = "a NIC's PCIe slot supplies too little power",
		.key = "log_nic_power",
		.finding = "port.kernel-log",
		.fix = "Check the slot's power limit, and measure the NIC with gdrctl test --bandwidth.",
		.normal_with = GPU_NICS_LOG_LOW_POWER,
	},
	{
		.patterns = { "High Temperature", "High temperature on sensors" },
		.cause = "a NIC or its transceiver ran too hot",
		.key = "log_nic_heat",
		.finding = "port.kernel-log",
		.fix = "Check the NIC's cooling, and measure it with gdrctl test --bandwidth.",
	},
	{
		.patterns = { "ACCESS_REG(0x805) timeout", "ACCESS_REG(0x805) op_mod", "health compromised" },
		.cause = "a NIC's firmware failed a command or a health check",
		.key = "log_nic_firmware",
		.finding = "port.kernel-log",
		.fix = "Measure the NIC with gdrctl test --bandwidth. If the message recurs, update its firmware.",
	},
};

const size_t nr_kernel_signatures = ARRAY_SIZE(kernel_signatures);

_Static_assert(ARRAY_SIZE(kernel_signatures) <= KERNEL_SIGNATURES_MAX, "raise that limit");
